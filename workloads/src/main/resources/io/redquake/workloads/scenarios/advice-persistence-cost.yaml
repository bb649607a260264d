name: advice-persistence-cost
description: What do RDB and each appendfsync cost?
target:
  config: {save: "", appendonly: "no"}
load: {connections: 50, warmup: 1s, duration: 3s}
workloads:
  - {use: cache, read-ratio: 0}
compare:
  rounds: 1
  variants:
    - {name: none}
    - {name: RDB (save 1 1), set: {target.config.save: 1 1}}
    - {name: appendfsync no, set: {target.config.appendonly: "yes", target.config.appendfsync: "no"}}
    - {name: everysec, set: {target.config.appendonly: "yes", target.config.appendfsync: everysec}}
    - {name: always, set: {target.config.appendonly: "yes", target.config.appendfsync: always}}
