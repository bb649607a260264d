name: crossslot
description: An operation whose keys lie in different slots of a cluster, which is refused (exit 2)
target:
  use: process:redis-server
  topology: cluster
load:
  rate: 100
  duration: 5s
workloads:
  # It runs once both keys have the same hash tag: cart:{${user}} and orders:{${user}}.
  - name: checkout
    transaction: true
    vars: {user: {uniform: 1000}}
    commands:
      - DEL cart:${user}
      - INCR orders:${user}
