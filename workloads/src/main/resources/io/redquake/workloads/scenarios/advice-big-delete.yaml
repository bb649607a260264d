name: advice-big-delete
description: How should a million elements be removed?
target:
  config: {lazyfree-lazy-user-del: "no", lazyfree-lazy-expire: "no"}
load: {rate: 2000, connections: 20, warmup: 500ms, duration: 3s}
workloads:
  - {use: cache, name: others, keys: 1000}
faults:
  - {kind: big-delete, at: 500ms, size: 1000000, by: del}
compare:
  rounds: 1
  variants:
    - {name: DEL}
    - {name: UNLINK, set: {faults.0.by: unlink}}
    - {name: batches of 1000, set: {faults.0.by: batches}}
    - {name: expiry, set: {faults.0.by: expiry}}
    - {name: lazy expiry, set: {faults.0.by: expiry, target.config.lazyfree-lazy-expire: "yes"}}
