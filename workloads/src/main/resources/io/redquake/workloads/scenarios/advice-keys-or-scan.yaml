name: advice-keys-or-scan
description: Does KEYS delay other clients, while SCAN does not?
# "others" are small requests. Either way, the search looks at about 600,000 keys a second.
seed: 1
load: {rate: 2000, connections: 20, warmup: 1s, duration: 5s}
workloads:
  - {use: cache, name: others, weight: 1998, keys: 300000}
  - name: search
    weight: 2
    vars: {cursor: {uniform: 300000}}
    command: KEYS ${prefix}*nothing
compare:
  rounds: 1
  variants:
    - {name: KEYS}
    - name: SCAN
      set:
        workloads.others.weight: 1400
        workloads.search.weight: 600
        workloads.search.command: SCAN ${cursor} MATCH ${prefix}*nothing COUNT 1000
