package io.redquake.reports.analysis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.redquake.reports.facts.Interval;
import io.redquake.reports.facts.Threshold.Period;
import io.redquake.reports.store.Run;
import io.redquake.reports.store.Slice;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * What the generator spent, and whether it rather than the server held the load back.
 *
 * @param busyShare of the busiest load or proxy thread, averaged over the measured phase
 * @param stallNanos the longest pause or lag
 * @param fellBehind whether, outside faults, operations were left unsent or far behind the schedule
 * @param wasLimit whether it fell behind through the generator's own doing
 */
public record GeneratorLoad(
    @Nullable Double cpuSeconds,
    @Nullable Double busyShare,
    long stallNanos,
    Histogram lag,
    boolean fellBehind,
    boolean wasLimit) {

  static final double SATURATED = 0.9;
  private static final long BEHIND_MILLIS = 250;
  private static final long FAR_BEHIND_NANOS = MILLISECONDS.toNanos(1_000);

  static GeneratorLoad of(Run run, Periods periods, long steadyUnsent) {
    Histogram lag = new Histogram(3);
    Double cpuNanos = null;
    double busyMillis = 0;
    double watchedMillis = 0;
    long stallNanos = 0;
    for (Slice slice : run.slices()) {
      Interval interval = slice.interval();
      slice.lag().addTo(lag);
      stallNanos = Math.max(stallNanos, slice.generatorStallNanos());
      long measured = Math.min(slice.endMillis(), run.measuredMillis()) - slice.startMillis();
      if (measured > 0 && interval.cpuNanos() != null) {
        double part = (double) interval.cpuNanos() * measured / interval.lengthMillis();
        cpuNanos = cpuNanos == null ? part : cpuNanos + part;
      }
      if (measured > 0 && interval.busyShare() != null) {
        busyMillis += interval.busyShare() * measured;
        watchedMillis += measured;
      }
    }
    boolean open = !run.plan().load().closedLoop();
    boolean fellBehind = open && (steadyUnsent > 0 || endedBehind(run, periods));
    return new GeneratorLoad(
        cpuNanos == null ? null : cpuNanos / 1e9,
        watchedMillis == 0 ? null : busyMillis / watchedMillis,
        stallNanos,
        lag,
        fellBehind,
        fellBehind && mostlyToBlame(run, periods));
  }

  /**
   * Whether the backlog was over 1% of the schedule so far when the steady load ended: with the
   * measured phase, or at a fault whose window never closes, as none does over a growing backlog.
   */
  private static boolean endedBehind(Run run, Periods periods) {
    long due = 0;
    boolean wasBehind = false;
    for (int i = 0; i < run.slices().size(); i++) {
      Interval interval = run.slices().get(i).interval();
      due += interval.due();
      if (periods.contains(Period.STEADY, i)) {
        wasBehind = behind(interval) && interval.backlog() > due / 100;
      }
      if (interval.endMillis() + interval.lengthMillis() / 2 >= run.measuredMillis()) {
        return wasBehind;
      }
    }
    return false;
  }

  private static boolean behind(Interval interval) {
    return interval.due() > 0
        && interval.backlog() > 1
        && interval.backlogNanos() >= BEHIND_MILLIS * 1e6;
  }

  private static boolean mostlyToBlame(Run run, Periods periods) {
    int behind = 0;
    int blamed = 0;
    for (int i = 0; i < run.slices().size(); i++) {
      Slice slice = run.slices().get(i);
      if (periods.contains(Period.STEADY, i) && behind(slice.interval())) {
        behind++;
        if (saturatedIn(slice)
            || 2 * slice.medianLagNanos() > slice.medianNanos()
            || 2 * slice.interval().pauseNanos() > MILLISECONDS.toNanos(BEHIND_MILLIS)) {
          blamed++;
        }
      }
    }
    return 2 * blamed > behind;
  }

  public static boolean saturatedIn(Slice slice) {
    Double busy = slice.interval().busyShare();
    return busy != null && busy >= SATURATED;
  }

  public boolean saturated() {
    return busyShare != null && busyShare >= SATURATED;
  }

  /** Whether the generator left an operation unsent for a second although it could have sent it. */
  public boolean stoodStill() {
    return lag.getMaxValue() >= FAR_BEHIND_NANOS;
  }
}
