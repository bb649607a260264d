load: {connections: 4, warmup: 0s, duration: 1500ms, timeout: 30s}
workloads:
  - {use: tickets, queue: box-office}
faults:
  - {kind: reset, at: 300ms}
