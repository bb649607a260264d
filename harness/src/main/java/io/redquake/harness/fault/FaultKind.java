package io.redquake.harness.fault;

import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * A row of the table of faults.
 *
 * @param reader takes the fault's keys, and the length of one that lasts until told otherwise
 */
record FaultKind(
    String name, Reach reach, String summary, BiFunction<Settings, Duration, Fault> reader) {

  /** What a fault touches, which decides the targets that can take it. */
  enum Reach {
    /** Only this run's own traffic. */
    NETWORK,
    /** The links between the started primaries and their replicas. */
    REPLICATION,
    /** Any server, and everybody who uses it. */
    SERVER,
    /** The process of a started server. */
    PROCESS,
    /** As {@link #PROCESS}, and the server gets no chance to save. */
    KILL;

    boolean isTraffic() {
      return this == NETWORK || this == REPLICATION;
    }

    boolean needsStartedServers() {
      return this != NETWORK && this != SERVER;
    }
  }

  static final Duration ONE_SECOND = Duration.ofSeconds(1);
  static final Type<Duration> SOME_TIME = Type.duration(Duration.ofMillis(1), Duration.ofDays(30));

  static final List<FaultKind> ALL =
      List.of(
          network("latency", "Delays traffic", NetworkFault::latency),
          network("bandwidth", "Limits the bytes a second", NetworkFault::bandwidth),
          network("partition", "Passes nothing, one way or both", NetworkFault::partition),
          of("reset", Reach.NETWORK, "Breaks connections", NetworkFault::reset),
          network("refuse", "Refuses connections", NetworkFault::refuse),
          network("fragment", "Cuts messages into small writes", NetworkFault::fragment),
          network("drop-reply", "Delivers a request but not its reply", NetworkFault::dropReply),
          network("command-delay", "Delays chosen commands", NetworkFault::commandDelay),
          network("command-error", "Fails chosen commands", NetworkFault::commandError),
          server("slow-command", "Holds the server with real work", SlowCommand::read),
          server("big-delete", "Removes a big hash, in one of four ways", BigDelete::read),
          server("client-pause", "CLIENT PAUSE, of all or of writes", ClientPause::read),
          server("script-flush", "Empties the script cache", _ -> new ScriptFlush()),
          server("bgsave", "Saves a snapshot", _ -> BackgroundSave.SNAPSHOT),
          server("rewrite-aof", "Rewrites the append-only file", _ -> BackgroundSave.REWRITE),
          server("memory-pressure", "Lowers maxmemory below its use", MemoryPressure::read),
          server("expiry-storm", "Many keys expire at once", ExpiryStorm::read),
          server("connection-storm", "Many clients connect at once", ConnectionStorm::read),
          server("slow-reader", "Clients leave their replies unread", SlowReader::read),
          of("kill", Reach.KILL, "SIGKILL, then a start on the same data", Outage::kill),
          of("restart", Reach.PROCESS, "SIGTERM, then a start on the same data", Outage::restart),
          of("pause", Reach.PROCESS, "SIGSTOP, then SIGCONT", Pause::read),
          server("exec", "Runs your own start and heal commands", Exec::read),
          of("truncate-aof", Reach.KILL, "A kill that cuts the log short", Outage::truncateAof),
          of("power-loss", Reach.KILL, "A kill that drops unsynced writes", PowerLoss::read),
          server("jvm-delay", "The reference server sleeps before commands", JvmFault::delay),
          server(
              "jvm-exception", "The reference server throws before commands", JvmFault::exception),
          server("full-gc", "The reference server collects its whole heap", FullGc::read),
          server("cpu-burn", "The reference server spins more threads", JvmFault::cpuBurn),
          server("chaosblade", "An experiment of ChaosBlade's JVM agent", ChaosBlade::read),
          server("failover", "Makes a replica the primary", Failover::read),
          server("reshard", "Moves a cluster's fullest slots, and back", Reshard::read),
          new FaultKind(
              "replication-delay",
              Reach.REPLICATION,
              "Delays what replicas get",
              ReplicationFault::delay),
          new FaultKind(
              "replication-partition",
              Reach.REPLICATION,
              "Cuts replicas off",
              ReplicationFault::partition));

  /** How long a fault is held that lasts a second unless told otherwise. */
  static Duration length(Settings settings) {
    return settings.get("for", SOME_TIME, ONE_SECOND);
  }

  private static FaultKind network(
      String name, String summary, BiFunction<Settings, Duration, Fault> reader) {
    return new FaultKind(name, Reach.NETWORK, summary, reader);
  }

  private static FaultKind server(String name, String summary, Function<Settings, Fault> reader) {
    return of(name, Reach.SERVER, summary, reader);
  }

  private static FaultKind of(
      String name, Reach reach, String summary, Function<Settings, Fault> reader) {
    return new FaultKind(name, reach, summary, (settings, _) -> reader.apply(settings));
  }
}
