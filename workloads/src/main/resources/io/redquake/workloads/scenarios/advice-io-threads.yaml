name: advice-io-threads
description: Do I/O threads add 20 to 50% under heavy load?
# This needs a core for each I/O thread and more for the generator; raise --threads to match.
target:
  config: {io-threads-do-reads: "yes", save: ""}
load: {connections: 200, warmup: 1s, duration: 3s}
compare:
  rounds: 1
  variants:
    - {name: 1 thread, set: {target.config.io-threads: 1}}
    - {name: 2 threads, set: {target.config.io-threads: 2}}
    - {name: 4 threads, set: {target.config.io-threads: 4}}
