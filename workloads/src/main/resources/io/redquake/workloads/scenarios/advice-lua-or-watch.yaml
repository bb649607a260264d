name: advice-lua-or-watch
description: Does Lua beat WATCH with retries under contention?
# Both read a pair of keys and write one of them. An update counts once, however often it is tried.
load: {connections: 20, warmup: 1s, duration: 2s}
compare:
  rounds: 1
  variants:
    - name: WATCH, 1 pair
      set:
        workloads: [{use: optimistic, pairs: 1, attempts: 10000, mix: {update: 1}}]
    - name: Lua, 1 pair
      set:
        workloads:
          - name: lua
            vars: {pair: {uniform: 1}}
            script: &update
              keys: ["{${pair}}a", "{${pair}}b"]
              source: |
                local pair = redis.call('MGET', KEYS[1], KEYS[2])
                local a, b = tonumber(pair[1] or 0), tonumber(pair[2] or 0)
                return redis.call('SET', KEYS[a <= b and 1 or 2], math.max(a, b) + 1)
    - name: WATCH, 1000 pairs
      set:
        workloads: [{use: optimistic, pairs: 1000, attempts: 10000, mix: {update: 1}}]
    - name: Lua, 1000 pairs
      set:
        workloads: [{name: lua, vars: {pair: {uniform: 1000}}, script: *update}]
