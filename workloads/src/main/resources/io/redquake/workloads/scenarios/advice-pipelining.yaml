name: advice-pipelining
description: Is pipelining 10 to 100 times faster?
# One client, as in the advice. The added delay stands for a network's round trip.
load: {connections: 1, warmup: 500ms, duration: 1500ms}
workloads:
  - {use: cache, keys: 10000}
compare:
  rounds: 1
  variants:
    - {name: "+0 ms, depth 1", set: {load.pipeline: 1}}
    - {name: "+0 ms, depth 10", set: {load.pipeline: 10}}
    - {name: "+0 ms, depth 100", set: {load.pipeline: 100}}
    - {name: "+0 ms, depth 1000", set: {load.pipeline: 1000}}
    - {name: "+1 ms, depth 1", set: {load.pipeline: 1, faults: [{kind: latency, delay: 1ms}]}}
    - {name: "+1 ms, depth 10", set: {load.pipeline: 10, faults: [{kind: latency, delay: 1ms}]}}
    - {name: "+1 ms, depth 100", set: {load.pipeline: 100, faults: [{kind: latency, delay: 1ms}]}}
    - {name: "+1 ms, depth 1000", set: {load.pipeline: 1000, faults: [{kind: latency, delay: 1ms}]}}
    - {name: "+5 ms, depth 1", set: {load.pipeline: 1, faults: [{kind: latency, delay: 5ms}]}}
    - {name: "+5 ms, depth 10", set: {load.pipeline: 10, faults: [{kind: latency, delay: 5ms}]}}
    - {name: "+5 ms, depth 100", set: {load.pipeline: 100, faults: [{kind: latency, delay: 5ms}]}}
    - {name: "+5 ms, depth 1000", set: {load.pipeline: 1000, faults: [{kind: latency, delay: 5ms}]}}
