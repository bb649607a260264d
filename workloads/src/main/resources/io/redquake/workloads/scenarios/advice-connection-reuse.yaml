name: advice-connection-reuse
description: What does a connection for each request cost?
# Each closed connection holds a local port for a minute. Another host may exhaust them in seconds.
load: {connections: 10, warmup: 500ms, duration: 1500ms}
workloads:
  - {use: cache, keys: 10000}
compare:
  rounds: 1
  variants:
    - {name: reused}
    - {name: one for each request, set: {load.driver.reuse-connections: "no"}}
