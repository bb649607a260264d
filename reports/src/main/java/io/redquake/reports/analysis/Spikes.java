package io.redquake.reports.analysis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.redquake.reports.facts.Threshold.Period;
import io.redquake.reports.store.Fault;
import io.redquake.reports.store.Slice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * A run's latency spikes.
 *
 * @param worst the highest of them, in the order of time
 * @param count how many there were
 * @param floorNanos the latency above which an interval is part of one
 */
public record Spikes(List<Spike> worst, int count, long floorNanos) {
  private static final int MOST_EXPLAINED = 100;
  private static final int FACTOR = 3;
  private static final long MIN_RISE_NANOS = 5_000_000;

  /** Slices {@code from} to {@code to}, exclusive, with the highest at {@code peak}. */
  private record Stretch(int from, int to, int peak) {}

  public static Spikes of(Analysis analysis) {
    List<Slice> slices = analysis.run().slices();
    long usual = usualWorstNanos(analysis, Period.STEADY);
    usual = usual > 0 ? usual : usualWorstNanos(analysis, Period.ALL);
    long floor = Math.max(FACTOR * usual, usual + MIN_RISE_NANOS);
    List<Stretch> stretches = stretches(slices, floor, analysis.run().faults());
    SpikeCauses causes = new SpikeCauses(analysis);
    List<Spike> worst =
        stretches.stream()
            .sorted(Comparator.comparingLong(stretch -> -slices.get(stretch.peak).worstNanos()))
            .limit(MOST_EXPLAINED)
            .sorted(Comparator.comparingInt(Stretch::from))
            .map(stretch -> explain(slices, stretch, causes))
            .toList();
    return new Spikes(worst, stretches.size(), floor);
  }

  private static long usualWorstNanos(Analysis analysis, Period period) {
    List<Slice> slices = analysis.run().slices();
    long[] worst =
        IntStream.range(0, slices.size())
            .filter(i -> analysis.periods().contains(period, i))
            .mapToLong(i -> slices.get(i).worstNanos())
            .filter(nanos -> nanos > 0)
            .sorted()
            .toArray();
    return worst.length == 0 ? 0 : worst[(worst.length - 1) / 2];
  }

  private static List<Stretch> stretches(List<Slice> slices, long floorNanos, List<Fault> faults) {
    NavigableSet<Long> faultStarts =
        new TreeSet<>(faults.stream().map(Fault::startMillis).toList());
    List<Stretch> stretches = new ArrayList<>();
    for (int i = 0; i < slices.size(); i++) {
      Slice slice = slices.get(i);
      if (slice.worstNanos() <= floorNanos) {
        continue;
      }
      Stretch last = stretches.isEmpty() ? null : stretches.getLast();
      long lastEndMillis = last == null ? Long.MIN_VALUE : slices.get(last.to - 1).endMillis();
      // What went before a fault must not hide that fault's own spike, nor be blamed on it.
      Long nextFaultMillis = faultStarts.ceiling(lastEndMillis);
      boolean newFault = nextFaultMillis != null && nextFaultMillis < slice.endMillis();
      if (last != null && !newFault && earliestStartMillis(slice) <= lastEndMillis) {
        int peak = slice.worstNanos() > slices.get(last.peak).worstNanos() ? i : last.peak;
        stretches.set(stretches.size() - 1, new Stretch(last.from, i + 1, peak));
      } else {
        stretches.add(new Stretch(i, i + 1, i));
      }
    }
    return stretches;
  }

  /** Slices hold operations by their end, so the slowest began up to its latency earlier. */
  private static long earliestStartMillis(Slice slice) {
    return slice.startMillis() - NANOSECONDS.toMillis(slice.worstNanos());
  }

  private static Spike explain(List<Slice> slices, Stretch stretch, SpikeCauses causes) {
    Slice peak = slices.get(stretch.peak);
    long stallNanos = 0;
    for (int i = stretch.peak;
        i >= 0 && slices.get(i).endMillis() >= earliestStartMillis(peak);
        i--) {
      stallNanos = Math.max(stallNanos, slices.get(i).generatorStallNanos());
    }
    return new Spike(
        Math.max(
            0, Math.min(earliestStartMillis(slices.get(stretch.from)), earliestStartMillis(peak))),
        slices.get(stretch.to - 1).endMillis(),
        (peak.startMillis() + peak.endMillis()) / 2,
        peak.worstNanos(),
        causes.of(earliestStartMillis(peak), peak.endMillis(), peak.worstNanos(), stallNanos));
  }
}
