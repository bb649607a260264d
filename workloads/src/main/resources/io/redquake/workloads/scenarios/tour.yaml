name: tour
description: Five checked workloads through added latency, a slow command and a kill
target: reference
load:
  rate: 2000
  connections: 20
  pipeline: 4
  warmup: 2s
  duration: 21s
  timeout: 10s
workloads:
  - {use: cache, weight: 70, keys: 20000}
  - {use: batch, weight: 5}
  - {use: transfer, weight: 12}
  - {use: stock, weight: 12}
  - {use: bigkey, weight: 1}
faults:
  - {kind: latency, at: 2s, for: 3s, delay: 20ms, jitter: 5ms}
  - {kind: slow-command, at: 9s, command: hgetall, size: 300000}
  # Down for a second, then restarted on the same data.
  - {kind: kill, at: 13s, for: 1s}
expect:
  lost-writes: none
thresholds:
  - errors < 1% during steady
