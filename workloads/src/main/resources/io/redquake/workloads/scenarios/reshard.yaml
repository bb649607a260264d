name: reshard
description: Checked workloads on a three-shard cluster while its busiest slots move
target:
  use: process:redis-server
  topology: cluster
load:
  rate: 1000
  connections: 20
  pipeline: 8
  warmup: 2s
  duration: 12s
workloads:
  - {use: cache, weight: 6, keys: 20000}
  - {use: transfer, weight: 2}
  - {use: list-append, weight: 2}
faults:
  - {kind: reshard, at: 2s, for: 6s, slots: 50}
thresholds:
  - errors <= 0%
