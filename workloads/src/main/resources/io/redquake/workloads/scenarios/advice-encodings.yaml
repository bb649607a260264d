name: advice-encodings
description: Do compact encodings save 60% of memory or more?
# 10,000 keys of 100 elements. The limits decide whether they are kept compact. A set has 200, which
# is too many for a listpack.
target:
  config: {hash-max-listpack-entries: 128, zset-max-listpack-entries: 128}
load: {rate: 100, connections: 1, warmup: 0s, duration: 1s}
workloads:
  - name: collections
    vars: {key: {uniform: 10000}, shape: {one-of: [hash]}}
    preload:
      - each: key
        script:
          keys: ["c:${key}"]
          args: ["${shape}"]
          source: |
            local command = ({hash = 'HSET', long = 'HSET', zset = 'ZADD', ints = 'SADD'})[ARGV[1]]
            local words = {}
            for i = 1, command == 'SADD' and 200 or 100 do
              if command ~= 'HSET' then table.insert(words, i) end
              if command ~= 'SADD' then table.insert(words, 'name:' .. i) end
              if command == 'HSET' then table.insert(words, string.rep('v', ARGV[1] == 'long' and 60 or 8)) end
            end
            return redis.call(command, KEYS[1], unpack(words))
    command: EXISTS c:${key}
compare:
  rounds: 1
  variants:
    - {name: "short hash, table", set: {workloads.0.vars.shape: {one-of: [hash]}, target.config.hash-max-listpack-entries: 0}}
    - {name: "short hash, compact", set: {workloads.0.vars.shape: {one-of: [hash]}}}
    - {name: "long hash, table", set: {workloads.0.vars.shape: {one-of: [long]}, target.config.hash-max-listpack-entries: 0}}
    - {name: "long hash, compact", set: {workloads.0.vars.shape: {one-of: [long]}}}
    - {name: "sorted set, table", set: {workloads.0.vars.shape: {one-of: [zset]}, target.config.zset-max-listpack-entries: 0}}
    - {name: "sorted set, compact", set: {workloads.0.vars.shape: {one-of: [zset]}}}
    - {name: "integer set, table", set: {workloads.0.vars.shape: {one-of: [ints]}, target.config.set-max-intset-entries: 0}}
    - {name: "integer set, compact", set: {workloads.0.vars.shape: {one-of: [ints]}}}
