name: advice-hot-key-mutex
description: Does a mutex keep a hot key from being rebuilt by many at once?
load: {connections: 50, warmup: 500ms, duration: 3s}
workloads:
  - {use: lock, mix: {read-hot: 1}, hot-ttl: 100ms}
compare:
  rounds: 1
  variants:
    - {name: no mutex, set: {workloads.0.mutex: "no"}}
    - {name: mutex, set: {workloads.0.mutex: "yes"}}
