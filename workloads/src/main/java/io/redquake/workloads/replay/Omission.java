package io.redquake.workloads.replay;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Why a captured command is not replayed. */
enum Omission {
  DESTRUCTIVE("destructive", "FLUSHALL FLUSHDB SFLUSH SWAPDB MIGRATE TRIMSLOTS"),
  ADMINISTRATIVE(
      "administrative",
      "ACL BGREWRITEAOF BGSAVE CLUSTER COMMAND COMMANDLOG CONFIG DEBUG FAILOVER FUNCTION HOTKEYS INFO"
          + " LASTSAVE LATENCY MEMORY MODULE MONITOR PFDEBUG PFSELFTEST PSYNC REPLCONF REPLICAOF"
          + " RESTORE-ASKING ROLE SAVE SCRIPT SENTINEL SHUTDOWN SLAVEOF SLOWLOG SYNC"),
  CONNECTION(
      "about the connection",
      "ASKING AUTH CLIENT HELLO QUIT READONLY READWRITE RESET SELECT WAIT WAITAOF"
          + " PSUBSCRIBE PUNSUBSCRIBE SSUBSCRIBE SUBSCRIBE SUNSUBSCRIBE UNSUBSCRIBE"),
  /** A capture shows the commands of only those transactions that went through. */
  WATCH("WATCH", "WATCH UNWATCH"),
  /** A transaction that was given up, or a script that ran no command, as after NOSCRIPT. */
  NO_EFFECT("without effect", ""),
  CUT_OFF("cut off by the capture's start or end", "");

  private static final Map<String, Omission> BY_COMMAND =
      Arrays.stream(values())
          .flatMap(
              why -> Arrays.stream(why.commands.split(" ", -1)).map(name -> Map.entry(name, why)))
          .filter(entry -> !entry.getKey().isEmpty())
          .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

  final String label;
  private final String commands;

  Omission(String label, String commands) {
    this.label = label;
    this.commands = commands;
  }

  /** Null for a command that is replayed. */
  static @Nullable Omission of(Logged command) {
    String name = command.name();
    return name.equals("MEMORY") && command.keyword(1).equals("USAGE")
        ? null
        : BY_COMMAND.get(name);
  }
}
