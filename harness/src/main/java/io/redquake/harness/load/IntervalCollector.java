package io.redquake.harness.load;

import io.redquake.reports.facts.Interval;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Adds up the load threads' slices into intervals, away from the load threads. */
final class IntervalCollector {
  /**
   * One load thread.
   *
   * @param schedule a twin of the thread's own, to count what fell due; null in a closed loop
   */
  record Source(Recorder recorder, @Nullable LongSupplier schedule) {}

  private final List<Lane> lanes = new ArrayList<>();
  private final Phases phases;
  private final Tally sum;
  private final LongSupplier processCpuNanos;
  private final boolean closedLoop;
  private long startNanos;
  private long cpuAtStartNanos;
  private long backlog;

  IntervalCollector(
      List<Source> sources, LoadPlan plan, int kinds, Phases phases, LongSupplier processCpuNanos) {
    this.phases = phases;
    this.processCpuNanos = processCpuNanos;
    sources.forEach(source -> lanes.add(new Lane(source)));
    sum = new Tally(kinds, plan.timeout().multipliedBy(3));
    closedLoop = plan.closedLoop();
    startNanos = phases.warmupStartNanos();
  }

  boolean isFinished() {
    return lanes.isEmpty();
  }

  /** Waits for the next interval to end, and tells the observer. */
  void collectNext(LoadObserver observer) throws InterruptedException {
    long endNanos = 0;
    long due = 0;
    long busiestNanos = 0;
    long pauseNanos = 0;
    sum.reset();
    for (Lane lane : List.copyOf(lanes)) {
      Recorder.Slice slice = lane.source.recorder().nextSlice();
      Tally tally = slice.tally();
      if (tally != null) {
        sum.add(tally);
        lane.source.recorder().recycle(tally);
      }
      due += lane.countDueBefore(Math.min(slice.endNanos(), slice.loadEndNanos()));
      endNanos = Math.max(endNanos, slice.endNanos());
      busiestNanos = Math.max(busiestNanos, slice.cpuNanos());
      pauseNanos = Math.max(pauseNanos, slice.pauseNanos());
      if (slice.last()) {
        lanes.remove(lane);
      }
    }
    long cpuNanos = processCpuNanos.getAsLong();
    boolean measured = endNanos > phases.measureStartNanos();
    due = closedLoop || !measured ? sum.taken() : due;
    backlog += due - sum.taken();
    Interval interval =
        describe(
            endNanos,
            due,
            busiestNanos,
            observer.proxyBusyShare(),
            pauseNanos,
            cpuNanos - cpuAtStartNanos);
    Histogram lags = closedLoop ? null : sum.lags();
    if (measured) {
      observer.measured(interval, sum.latencies(), sum.serviceTimes(), lags);
    } else {
      observer.warmingUp(interval, sum.latencies(), sum.serviceTimes(), lags);
    }
    startNanos = endNanos;
    cpuAtStartNanos = cpuNanos;
  }

  private Interval describe(
      long endNanos,
      long due,
      long busiestNanos,
      double proxyShare,
      long pauseNanos,
      long cpuNanos) {
    long startMillis = phases.millisIntoMeasure(startNanos);
    long endMillis = Math.max(startMillis + 1, phases.millisIntoMeasure(endNanos + 999_999));
    Long lastOkNanos = sum.lastOkNanos();
    return new Interval(
        startMillis,
        endMillis,
        sum.counts(),
        sum.errors(),
        due,
        Math.max(0, backlog),
        lastOkNanos == null ? null : phases.millisIntoMeasure(lastOkNanos),
        Math.min(1, Math.max(proxyShare, busiestNanos / 1e6 / (endMillis - startMillis))),
        pauseNanos,
        cpuNanos);
  }

  private final class Lane {
    final Source source;
    private long nextOffsetNanos = Long.MIN_VALUE;

    Lane(Source source) {
      this.source = source;
    }

    long countDueBefore(long nanos) {
      LongSupplier schedule = source.schedule();
      long count = 0;
      while (schedule != null && nextOffsetNanos < nanos - phases.measureStartNanos()) {
        count += nextOffsetNanos >= 0 ? 1 : 0;
        nextOffsetNanos = schedule.getAsLong();
      }
      return count;
    }
  }
}
