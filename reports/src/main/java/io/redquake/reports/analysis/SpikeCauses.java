package io.redquake.reports.analysis;

import io.redquake.reports.analysis.Spike.Cause;
import io.redquake.reports.analysis.Spike.Kind;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.ServerSample;
import io.redquake.reports.store.Fault;
import io.redquake.reports.text.Show;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Looks for what held up a spike's slowest operation. Something that has a duration counts only if
 * it is long enough to account for much of the spike: being near in time is not evidence.
 */
final class SpikeCauses {
  private static final double ENOUGH = 0.3;
  private static final double ALL_OF_IT = 0.7;
  private static final long MIN_BURST_KEYS = 1_000;

  /** A cause and the share of the spike that it accounts for. */
  private record Candidate(Cause cause, double share) {}

  private final Analysis analysis;
  private final List<Fact.SlowCommand> slowCommands;
  private final List<Fact.LatencyEvent> events;

  private final boolean usuallySaturated;
  private final @Nullable Double usualCpu;
  private final @Nullable Double usualEvictions;
  private final @Nullable Double usualExpirations;

  SpikeCauses(Analysis analysis) {
    this.analysis = analysis;
    ServerUsage server = analysis.server();
    usuallySaturated = server.saturated();
    usualCpu = server.cpuShare();
    usualEvictions = server.perSecond(ServerSample::evictions);
    usualExpirations = server.perSecond(ServerSample::expirations);
    slowCommands = analysis.run().all(Fact.SlowCommand.class);
    events = analysis.run().all(Fact.LatencyEvent.class);
  }

  /** The causes of an operation that took {@code peakNanos} between two times, likeliest first. */
  List<Cause> of(long fromMillis, long toMillis, long peakNanos, long generatorStallNanos) {
    Search search = new Search(fromMillis, toMillis, peakNanos);
    search.faults();
    search.slowCommands();
    search.latencyEvents();
    search.counters();
    search.timed(
        Kind.GENERATOR,
        "the generator",
        "Redquake's own load thread was held up for " + Show.nanos(generatorStallNanos),
        generatorStallNanos);
    // Among causes that each account for the spike, the order of the search decides.
    return search.found.stream()
        .sorted(Comparator.comparingDouble(found -> -Math.min(ALL_OF_IT, found.share)))
        .map(Candidate::cause)
        .toList();
  }

  private final class Search {
    final long fromMillis;
    final long toMillis;
    final long peakNanos;
    final List<Candidate> found = new ArrayList<>();

    Search(long fromMillis, long toMillis, long peakNanos) {
      this.fromMillis = fromMillis;
      this.toMillis = toMillis;
      this.peakNanos = peakNanos;
    }

    void add(Kind kind, String title, String evidence, double share) {
      found.add(new Candidate(new Cause(kind, title, Show.sentence(evidence)), share));
    }

    void timed(Kind kind, String title, String evidence, long nanos) {
      if (nanos >= ENOUGH * peakNanos && !has(kind)) {
        add(kind, title, evidence, (double) nanos / peakNanos);
      }
    }

    boolean has(Kind kind) {
      return found.stream().anyMatch(candidate -> candidate.cause.kind() == kind);
    }

    boolean overlaps(long endMillis, long uncertaintyMillis, long lengthMillis) {
      return endMillis + uncertaintyMillis >= fromMillis
          && endMillis - uncertaintyMillis - lengthMillis <= toMillis;
    }

    void faults() {
      // Of overlapping faults, the one that began last is the likelier cause of a peak.
      for (FaultWindow window : analysis.periods().windows().reversed()) {
        Fault fault = window.fault();
        boolean tookEffect = fault.end() == null || fault.end().tookEffect();
        if (tookEffect && fault.startMillis() < toMillis && fault.endMillis() >= fromMillis) {
          String until = fault.end() == null ? "" : " to " + Show.at(fault.endMillis());
          add(
              Kind.FAULT,
              fault.kind() + " fault",
              "Injected from "
                  + Show.at(fault.startMillis())
                  + until
                  + ": "
                  + fault.start().description(),
              ALL_OF_IT);
        }
      }
    }

    void slowCommands() {
      List<Fact.SlowCommand> near =
          slowCommands.stream()
              .filter(c -> overlaps(c.atMillis(), c.uncertaintyMillis(), c.durationMicros() / 1000))
              .sorted(Comparator.comparingLong(command -> -command.durationMicros()))
              .toList();
      if (near.isEmpty()) {
        return;
      }
      Fact.SlowCommand longest = near.getFirst();
      String title = longest.command() + (longest.key() == null ? "" : " " + longest.key());
      String evidence =
          "SLOWLOG: "
              + title
              + " held the server for "
              + Show.nanos(longest.durationMicros() * 1000);
      List<Fact.SlowCommand> alike =
          near.stream().filter(other -> other.command().equals(longest.command())).toList();
      long nanos = alike.stream().mapToLong(Fact.SlowCommand::durationMicros).sum() * 1000;
      if (alike.size() > 1) {
        evidence += ", one of " + alike.size() + " that took " + Show.nanos(nanos) + " in all";
      }
      timed(Kind.SLOW_COMMAND, title, evidence, nanos);
    }

    void latencyEvents() {
      events.stream()
          .filter(e -> overlaps(e.atMillis(), e.uncertaintyMillis(), e.durationMillis()))
          .sorted(Comparator.comparingLong(event -> -event.durationMillis()))
          .forEach(event -> {
            Kind kind = kindOf(event.event());
            timed(
                kind,
                kind == Kind.SERVER_EVENT ? event.event() : Show.word(kind).replace('-', ' '),
                "LATENCY: '" + event.event() + "' took " + Show.millis(event.durationMillis()),
                event.durationMillis() * 1_000_000);
          });
    }

    void counters() {
      ServerUsage near = analysis.serverThroughout().around(fromMillis, toMillis);
      for (ServerUsage.Step step : near.steps()) {
        Long micros = step.to().lastForkMicros();
        if (micros != null && positive(step.rise(ServerSample::forks))) {
          String evidence = "INFO: the server forked, which took " + Show.nanos(micros * 1000);
          timed(Kind.FORK, "fork", evidence, micros * 1000);
        }
      }
      Double delayed = near.rise(ServerSample::delayedFsyncs);
      if (positive(delayed) && !has(Kind.FSYNC)) {
        add(Kind.FSYNC, "fsync", "INFO: aof_delayed_fsync rose by " + Show.number(delayed), ENOUGH);
      }
      burst(near, Kind.EVICTIONS, "evicted", ServerSample::evictions, usualEvictions);
      burst(near, Kind.EXPIRY, "expired", ServerSample::expirations, usualExpirations);

      if (near.saturated() && usualCpu != null && !usuallySaturated) {
        String evidence =
            "INFO: the server used "
                + Show.percent(near.cpuShare())
                + " of a core, against "
                + Show.percent(usualCpu)
                + " over the run";
        add(Kind.SERVER_CPU, "server CPU", evidence, 0);
      }
    }

    void burst(
        ServerUsage near,
        Kind kind,
        String verb,
        Function<ServerSample, @Nullable Number> counter,
        @Nullable Double usual) {
      Double keys = near.rise(counter);
      Double rate = near.perSecond(counter);

      if (keys == null || rate == null || usual == null || has(kind)) {
        return;
      }
      if (keys >= MIN_BURST_KEYS && rate >= 3 * usual) {
        String evidence =
            "INFO: %s keys %s, at %s against %s over the run"
                .formatted(Show.number(keys), verb, Show.rate(rate), Show.rate(usual));
        add(kind, Show.word(kind), evidence, ENOUGH);
      }
    }
  }

  private static boolean positive(@Nullable Double value) {
    return value != null && value > 0;
  }

  private static Kind kindOf(String event) {
    return switch (event) {
      case "command", "fast-command" -> Kind.SLOW_COMMAND;
      case "fork" -> Kind.FORK;
      case String other when other.contains("fsync") -> Kind.FSYNC;
      case String other when other.startsWith("eviction") -> Kind.EVICTIONS;
      case String other when other.startsWith("expire") -> Kind.EXPIRY;
      default -> Kind.SERVER_EVENT;
    };
  }
}
