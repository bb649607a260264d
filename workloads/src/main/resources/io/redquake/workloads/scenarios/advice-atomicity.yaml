name: advice-atomicity
description: Is a pipeline atomic, and does a transaction or a script roll back?
load: {connections: 8, warmup: 0s, duration: 2s}
workloads:
  - {use: atomicity, size: 1000}
compare:
  rounds: 1
  variants:
    - {name: pipeline of 10, set: {workloads.0.size: 10}}
    - {name: pipeline of 1000}
    - {name: MULTI of 1000, set: {workloads.0.via: transaction}}
    - {name: Lua of 1000, set: {workloads.0.via: script}}
