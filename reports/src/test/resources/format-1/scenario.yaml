name: format-1
seed: 1
target:
  use: process:redis-server
  protocol: 2
  topology: standalone
key-prefix: 'rq:'
load:
  rate: 200
  duration: 3s
  arrivals: even
  connections: 4
  pipeline: 1
  threads: 1
  warmup: 250ms
  timeout: 1s
  driver:
    use: native
    io-uring: true
    reuse-connections: true
  read-from: primary
workloads:
- use: counter
  name: counter
  weight: 1
  keys: 10
  distribution: uniform
  skew: 0.99
  hot-keys: 0.1
  hot-operations: 0.9
  deviation: 0.15
  mix:
    incr: 1
    get: 1
- use: list-append
  name: list-append
  weight: 1
  groups: 16
  lists: 4
  read-ratio: 0.5
faults:
- kind: kill
  at: 750ms
  for: 250ms
expect:
  lost-writes: none
  stale-reads: any
  check-budget: 5m
thresholds:
- errors < 1% during steady
- recovery < 2s
baseline:
  run: before
  tolerance: 0.1
