name: advice-persistence-power-cut
description: What does each kind of persistence lose in a power cut?
target:
  config: {save: "", appendonly: "no"}
load: {rate: 1000, connections: 10, warmup: 0s, duration: 4s, timeout: 10s}
workloads:
  - {use: list-append, lists: 1, read-ratio: 0}
faults:
  - {kind: power-loss, at: 2700ms, for: 100ms}
expect: {lost-writes: any}
compare:
  rounds: 1
  variants:
    - {name: none}
    - {name: RDB (save 1 1), set: {target.config.save: 1 1}}
    - {name: appendfsync no, set: {target.config.appendonly: "yes", target.config.appendfsync: "no"}}
    - {name: everysec, set: {target.config.appendonly: "yes", target.config.appendfsync: everysec}}
    - {name: always, set: {target.config.appendonly: "yes", target.config.appendfsync: always}}
