load: {warmup: 0s, duration: 300ms, connections: 2, timeout: 1m}
workloads:
  - name: constant
    script: seven.lua
    expect: 7
