package io.redquake.harness.fault;

import io.redquake.harness.target.TargetSpec;
import io.redquake.reports.text.Show;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import io.redquake.workloads.settings.Units;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * An experiment inside the reference server, which lasts as long as the connection that began it.
 *
 * @param start the arguments of DEBUG
 * @param counted what its hits are, after their number
 */
record JvmFault(Duration length, String what, List<Object> start, String counted) implements Fault {
  /** Hits are read meanwhile too, since another fault may end the server first. */
  static final Duration LOOK_EVERY = Duration.ofMillis(250);

  static Fault delay(Settings settings) {
    Duration delay =
        settings.require("delay", Type.duration(Duration.ofNanos(1_000), Duration.ofSeconds(10)));
    Set<String> commands = CommandNames.find(settings);
    double chance = NetworkFault.positive(settings, "chance");
    return new JvmFault(
        FaultKind.length(settings),
        Units.print(delay)
            + " on the command thread before "
            + CommandNames.describe(commands, chance),
        words(List.of("CHAOS-DELAY", delay.toNanos() / 1_000, chance), commands),
        "commands were delayed");
  }

  static Fault exception(Settings settings) {
    Set<String> commands = CommandNames.failable(settings, CommandNames.find(settings));
    double chance = NetworkFault.positive(settings, "chance");
    return new JvmFault(
        FaultKind.length(settings),
        "an exception before " + CommandNames.describe(commands, chance),
        words(List.of("CHAOS-THROW", chance), commands),
        "commands failed");
  }

  static Fault cpuBurn(Settings settings) {
    int threads =
        settings.get("threads", Type.integer(1, 1_024), Runtime.getRuntime().availableProcessors());
    return new JvmFault(
        FaultKind.length(settings),
        threads + " spinning threads",
        List.of("CHAOS-BURN", threads),
        "ms of processor time were burnt");
  }

  static Optional<String> unlessReference(TargetSpec target) {
    return target.kind() == TargetSpec.Kind.REFERENCE
        ? Optional.empty()
        : Optional.of("runs inside the reference server, so it needs the target 'reference'");
  }

  @Override
  public String description() {
    return what + Words.lasting(length);
  }

  @Override
  public Optional<String> refusal(TargetSpec target) {
    return unlessReference(target);
  }

  @Override
  public void prepare(Session session, String keys, int episodes) {
    session.call(words(List.of("DEBUG"), start).toArray());
    session.call("DEBUG", "CHAOS-STOP");
  }

  @Override
  public void run(Episode episode) {
    long hits = 0;
    try (Session session = episode.connect()) {
      episode.begin();
      session.call(words(List.of("DEBUG"), start).toArray());
      while (episode.pause(LOOK_EVERY)) {
        hits = session.call("DEBUG", "CHAOS-HITS").longOr(0);
      }
      hits = session.call("DEBUG", "CHAOS-STOP").longOr(0);
    } finally {
      episode.effect(hits > 0, Show.count(hits) + " " + counted);
    }
  }

  private static List<Object> words(Collection<?> first, Collection<?> rest) {
    return Stream.<Object>concat(first.stream(), rest.stream()).toList();
  }
}
