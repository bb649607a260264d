name: random-faults
description: The tour's workloads under a seeded random schedule of faults that must lose nothing
target: reference
load:
  rate: 2000
  connections: 20
  pipeline: 4
  warmup: 3s
  duration: 30s
  timeout: 10s
workloads:
  - {use: cache, weight: 70, keys: 20000}
  - {use: batch, weight: 5}
  - {use: transfer, weight: 12}
  - {use: stock, weight: 12}
  - {use: bigkey, weight: 1}
faults:
  # Two schedules, so that network faults overlap those of the server. --seed replays both.
  - kind: random
    gap: 3s
    of:
      - {kind: latency, delay: 30ms, jitter: 20ms, share: 50%}
      - {kind: bandwidth, rate: 20KB/s}
      - {kind: partition, direction: replies}
      - {kind: fragment, size: 16}
      - {kind: reset, share: 50%, for: 1s}
      - {kind: refuse, for: 500ms}
      - {kind: drop-reply, share: 20%}
      - {kind: command-error, commands: [GET, EXEC, EVALSHA], chance: 10%}
  - kind: random
    gap: 3s
    of:
      - {kind: slow-command, command: sort, size: 100000}
      - {kind: slow-command, command: script, for: 500ms}
      - {kind: client-pause, for: 500ms}
      - {kind: memory-pressure, for: 500ms}
      - {kind: expiry-storm, size: 20000}
      - {kind: connection-storm, connections: 300}
      - {kind: slow-reader}
      - script-flush
      - bgsave
      - rewrite-aof
      - {kind: pause, for: 500ms}
      - {kind: kill, for: 300ms}
      - restart
expect:
  lost-writes: none
