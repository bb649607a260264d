name: advice-ttl-jitter
description: Do equal TTLs cause a wave of misses that jitter avoids?
# 20,000 keys are stored at once, and a miss stores one again. Compare the hit ratio at its worst.
seed: 1
load: {rate: 10000, connections: 10, pipeline: 16, warmup: 0s, duration: 8s}
workloads:
  - name: cache-aside
    vars: {item: {uniform: 20000}, ttl: {one-of: [5000]}}
    preload:
      - {each: item, command: "SET item:${item} value PX ${ttl}"}
    script:
      keys: ["item:${item}"]
      args: ["${ttl}"]
      source: return redis.call('GET', KEYS[1]) or redis.call('SET', KEYS[1], 'value', 'PX', ARGV[1])
compare:
  rounds: 1
  variants:
    - {name: equal}
    - {name: jitter of 10%, set: {workloads.0.vars.ttl: {uniform: 4500-5500}}}
    - {name: jitter of 50%, set: {workloads.0.vars.ttl: {uniform: 2500-7500}}}
