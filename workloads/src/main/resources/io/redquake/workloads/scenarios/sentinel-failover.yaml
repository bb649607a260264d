name: sentinel-failover
description: Replication lags, the primary dies, Sentinel promotes a replica, and writes are lost
target:
  use: process:redis-server
  topology: sentinel
  failover-after: 1s
load:
  rate: 500
  connections: 10
  pipeline: 8
  warmup: 1s
  duration: 12s
  timeout: 8s
workloads:
  # Every write is unique, so the number lost is exact.
  - list-append
faults:
  - {kind: replication-delay, at: 2s, for: 3s, delay: 500ms}
  - {kind: kill, node: primary, at: 4s, for: 6s}
expect:
  # Replication is asynchronous, so the last half second is lost. With `none` the run is incorrect.
  lost-writes: 2s
