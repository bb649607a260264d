name: advice-script-restart
description: After a restart, does EVALSHA fail while a function survives?
# These callers never load their Lua again, so "not ok" counts the calls that found it gone.
target:
  config: {appendonly: "yes", save: ""}
load: {rate: 500, connections: 4, warmup: 0s, duration: 4s, timeout: 10s}
workloads:
  - name: evalsha
    preload:
      - command: SCRIPT LOAD "return 1"
    command: EVALSHA e0e1f9fabfc9d4800c877a703b823ac0578ff8db 0
    allow-error: NOSCRIPT
  - name: fcall
    preload:
      - command: FUNCTION LOAD "#!lua name=advice\nredis.register_function('one', function() return 1 end)"
    command: FCALL one 0
    allow-error: ERR Function not found
faults:
  - {kind: restart, at: 2s, for: 100ms}
compare:
  rounds: 1
  variants:
    - {name: append-only file}
    - {name: no persistence, set: {target.config.appendonly: "no"}}
