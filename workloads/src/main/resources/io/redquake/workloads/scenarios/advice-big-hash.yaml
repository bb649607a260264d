name: advice-big-hash
description: Does HGETALL of a big hash delay others, while HMGET, HSCAN and shards do not?
# "others" are small requests. The reader takes 400,000 fields a second, except with HMGET.
seed: 1
load: {rate: 2000, connections: 20, warmup: 1s, duration: 4s}
workloads:
  - {use: cache, name: others, weight: 1998, keys: 1000}
  - name: reader
    weight: 2
    vars: {shard: {uniform: 200}, n: {uniform: 1000}, cursor: {uniform: 200000}}
    preload:
      - each: shard
        script:
          keys: ["{h}whole", "{h}${shard}"]
          args: ["${shard}"]
          source: |
            for i = 0, 999 do
              for _, key in ipairs(KEYS) do redis.call('HSET', key, ARGV[1] .. ':' .. i, 'value') end
            end
    command: HGETALL {h}whole
compare:
  rounds: 1
  variants:
    - {name: HGETALL of 200000}
    - name: HMGET of 3
      set:
        workloads.others.weight: 1600
        workloads.reader.weight: 400
        workloads.reader.command: HMGET {h}whole ${shard}:${n} ${shard}:1 ${shard}:2
    - name: HSCAN of 1000
      set:
        workloads.others.weight: 1600
        workloads.reader.weight: 400
        workloads.reader.command: HSCAN {h}whole ${cursor} COUNT 1000
    - name: shards of 1000
      set:
        workloads.others.weight: 1600
        workloads.reader.weight: 400
        workloads.reader.command: HGETALL {h}${shard}
