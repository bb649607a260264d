name: advice-eviction
description: Which eviction policy hits most?
# A miss stores the value. There is room for about a twentieth of the keys, and all have a TTL.
seed: 1
target:
  config: {maxmemory: 8mb, save: ""}
load: {rate: 10000, connections: 10, pipeline: 16, warmup: 3s, duration: 2s}
workloads:
  - name: cache-aside
    vars: {item: {zipf: 100000}, value: {letters: 1000}}
    allow-error: OOM
    script:
      keys: ["item:${item}"]
      args: ["${value}"]
      source: return redis.call('GET', KEYS[1]) or redis.call('SET', KEYS[1], ARGV[1], 'EX', 3600)
compare:
  rounds: 1
  variants:
    - {name: allkeys-lru, set: {target.config.maxmemory-policy: allkeys-lru}}
    - {name: allkeys-lfu, set: {target.config.maxmemory-policy: allkeys-lfu}}
    - {name: allkeys-random, set: {target.config.maxmemory-policy: allkeys-random}}
    - {name: volatile-lru, set: {target.config.maxmemory-policy: volatile-lru}}
    - {name: volatile-lfu, set: {target.config.maxmemory-policy: volatile-lfu}}
    - {name: volatile-random, set: {target.config.maxmemory-policy: volatile-random}}
    - {name: volatile-ttl, set: {target.config.maxmemory-policy: volatile-ttl}}
    - {name: noeviction, set: {target.config.maxmemory-policy: noeviction}}
