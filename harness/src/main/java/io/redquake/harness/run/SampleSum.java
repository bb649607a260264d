package io.redquake.harness.run;

import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.ServerSample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Adds up several nodes' samples into one series. Its counters only rise, whatever restarts; a node
 * that gave no sample in a period adds nothing to memory and clients.
 */
final class SampleSum {
  private static final List<Function<ServerSample, @Nullable Number>> COUNTERS =
      List.of(
          ServerSample::cpuSeconds,
          ServerSample::evictions,
          ServerSample::expirations,
          ServerSample::hits,
          ServerSample::misses,
          ServerSample::forks,
          ServerSample::delayedFsyncs);

  private final Consumer<Fact> facts;
  private final long periodMillis;
  private final @Nullable ServerSample[] previous;
  private final @Nullable Double[] totals = new Double[COUNTERS.size()];
  private final List<ServerSample> inPeriod = new ArrayList<>();
  private final boolean[] reported;

  SampleSum(int nodes, long periodMillis, Consumer<Fact> facts) {
    this.facts = facts;
    this.periodMillis = periodMillis;
    previous = new ServerSample[nodes];
    reported = new boolean[nodes];
  }

  synchronized void add(int node, ServerSample sample) {
    if (reported[node]
        || (!inPeriod.isEmpty()
            && sample.atMillis() - inPeriod.getFirst().atMillis() > periodMillis / 2)) {
      emit();
    }
    ServerSample before = previous[node];
    for (int i = 0; i < totals.length; i++) {
      Number now = COUNTERS.get(i).apply(sample);
      Number then = before == null ? now : COUNTERS.get(i).apply(before);
      if (now != null && then != null) {
        double rise = now.doubleValue() - then.doubleValue();
        totals[i] =
            Objects.requireNonNullElse(totals[i], 0.0) + (rise < 0 ? now.doubleValue() : rise);
      }
    }
    previous[node] = sample;
    reported[node] = true;
    inPeriod.add(sample);
    if (inPeriod.size() == reported.length) {
      emit();
    }
  }

  private void emit() {
    facts.accept(
        new ServerSample(
            inPeriod.getLast().atMillis(),
            totals[0],
            sum(ServerSample::memoryBytes),
            sum(ServerSample::residentBytes),
            whole(totals[1]),
            whole(totals[2]),
            whole(totals[3]),
            whole(totals[4]),
            sum(ServerSample::clients),
            whole(totals[5]),
            // Which node forked last is not known.
            null,
            inPeriod.stream().anyMatch(sample -> Boolean.TRUE.equals(sample.saving())),
            whole(totals[6])));
    inPeriod.clear();
    Arrays.fill(reported, false);
  }

  private @Nullable Long sum(Function<ServerSample, @Nullable Long> gauge) {
    return inPeriod.stream().map(gauge).filter(Objects::nonNull).reduce(Long::sum).orElse(null);
  }

  private static @Nullable Long whole(@Nullable Double total) {
    return total == null ? null : Math.round(total);
  }
}
