package io.redquake.harness.fault;

import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;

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
    /** Any server, and everybody who uses it. */
    SERVER,
    /** The process of a started server. */
    PROCESS,
    /** As {@link #PROCESS}, and the server gets no chance to save. */
    KILL
  }

  static final Duration ONE_SECOND = Duration.ofSeconds(1);
  static final Type<Duration> SOME_TIME = Type.duration(Duration.ofMillis(1), Duration.ofDays(30));

  static final List<FaultKind> ALL =
      List.of(
          network("latency", "Delays traffic", NetworkFault::latency),
          network("bandwidth", "Limits the bytes a second", NetworkFault::bandwidth),
          network("partition", "Passes nothing, one way or both", NetworkFault::partition),
          network("reset", "Breaks connections", (s, _) -> NetworkFault.reset(s)),
          network("refuse", "Refuses connections", NetworkFault::refuse),
          network("fragment", "Cuts messages into small writes", NetworkFault::fragment),
          network("drop-reply", "Delivers a request but not its reply", NetworkFault::dropReply),
          network("command-delay", "Delays chosen commands", NetworkFault::commandDelay),
          network("command-error", "Fails chosen commands", NetworkFault::commandError),
          new FaultKind(
              "slow-command",
              Reach.SERVER,
              "Holds the server with real work",
              (s, _) -> SlowCommand.read(s)),
          new FaultKind(
              "kill",
              Reach.KILL,
              "SIGKILL, then a start on the same data",
              (s, _) -> Outage.kill(s)),
          new FaultKind(
              "restart",
              Reach.PROCESS,
              "SIGTERM, then a start on the same data",
              (s, _) -> Outage.restart(s)),
          new FaultKind("pause", Reach.PROCESS, "SIGSTOP, then SIGCONT", (s, _) -> Pause.read(s)),
          new FaultKind(
              "truncate-aof",
              Reach.KILL,
              "A kill that cuts the end off the append-only file",
              (s, _) -> Outage.truncateAof(s)),
          new FaultKind(
              "power-loss",
              Reach.KILL,
              "A kill that discards what was not fsynced",
              (s, _) -> Outage.powerLoss(s)));

  private static FaultKind network(
      String name, String summary, BiFunction<Settings, Duration, Fault> reader) {
    return new FaultKind(name, Reach.NETWORK, summary, reader);
  }
}
