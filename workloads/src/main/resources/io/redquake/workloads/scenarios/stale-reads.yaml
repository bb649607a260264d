name: stale-reads
description: Reads go to a replica while replication lags, and the report says how old they were
target:
  use: reference
  topology: replicated
load:
  rate: 1000
  connections: 10
  pipeline: 8
  warmup: 1s
  duration: 8s
  read-from: replica
workloads:
  - register
faults:
  - {kind: replication-delay, at: 2s, for: 3s, delay: 300ms}
expect:
  # With 100ms the run is incorrect.
  stale-reads: 2s
