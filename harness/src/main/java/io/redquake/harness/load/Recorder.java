package io.redquake.harness.load;

import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One load thread's clock and tallies. Reading the clock is what ends an interval, so whatever is
 * recorded with that reading lands in the interval in which it happened.
 */
final class Recorder {
  /**
   * One thread's part of an interval, on the run's clock.
   *
   * @param tally null if nothing happened; otherwise to be given back by {@link #recycle}
   * @param loadEndNanos from when no more operations are due
   */
  record Slice(
      @Nullable Tally tally,
      long endNanos,
      long loadEndNanos,
      long cpuNanos,
      long pauseNanos,
      boolean last) {}

  private static final int MAX_TALLIES_HANDED_OVER = 16;

  private final LongSupplier clock;
  private final LongSupplier threadBusyNanos;
  private final int kindCount;
  private final Duration usualLimit;
  private final long intervalNanos;
  private final BlockingQueue<Slice> slices = new LinkedBlockingQueue<>();
  private final Queue<Tally> spareTallies = new ConcurrentLinkedQueue<>();
  private final Semaphore mayHandOver = new Semaphore(MAX_TALLIES_HANDED_OVER);

  /** For the operations of the warm-up, and for those of the measured phase. */
  private final Tally[] tallies;

  private long measureStartNanos = Long.MAX_VALUE;
  private long loadEndNanos = Long.MAX_VALUE;
  private long intervalEndNanos = Long.MAX_VALUE;
  private long cpuAtIntervalStartNanos;
  private long pauseNanos;

  Recorder(LoadPlan plan, int kindCount, LongSupplier clock, LongSupplier threadBusyNanos) {
    this.clock = clock;
    this.threadBusyNanos = threadBusyNanos;
    this.kindCount = kindCount;
    usualLimit = plan.timeout().multipliedBy(3);
    intervalNanos = plan.interval().toNanos();
    tallies = new Tally[] {newTally(), newTally()};
    spareTallies.add(newTally());
  }

  /** Intervals run in the warm-up too, and one of them ends where the measured phase begins. */
  void start(Phases phases) {
    measureStartNanos = phases.measureStartNanos();
    loadEndNanos = phases.endNanos();
    long warmupNanos = measureStartNanos - phases.warmupStartNanos();
    intervalEndNanos = measureStartNanos - warmupNanos / intervalNanos * intervalNanos;
    cpuAtIntervalStartNanos = threadBusyNanos.getAsLong();
  }

  long now() {
    long nowNanos = clock.getAsLong();
    if (nowNanos >= intervalEndNanos) {
      endIntervals(nowNanos);
    }
    return nowNanos;
  }

  /** 1 for an operation of the measured phase and 0 for one of the warm-up, without a branch. */
  int measuredCount(long dueNanos) {
    return (int) ((measureStartNanos - 1 - dueNanos) >>> 63);
  }

  Tally tally(int measuredCount) {
    return tallies[measuredCount];
  }

  long intervalEndNanos() {
    return intervalEndNanos;
  }

  long loadEndNanos() {
    return loadEndNanos;
  }

  void endLoadEarly(long nowNanos) {
    loadEndNanos = Math.min(loadEndNanos, nowNanos);
  }

  void paused(long nanos) {
    pauseNanos = Math.max(pauseNanos, nanos);
  }

  void finish() {
    handOver(now(), true);
    intervalEndNanos = Long.MAX_VALUE;
  }

  /** For the collecting thread. */
  Slice nextSlice() throws InterruptedException {
    return slices.take();
  }

  /** For the collecting thread. */
  void recycle(Tally tally) {
    tally.reset();
    spareTallies.add(tally);
    mayHandOver.release();
  }

  private void endIntervals(long nowNanos) {
    while (nowNanos >= intervalEndNanos) {
      handOver(intervalEndNanos, false);
      long next = intervalEndNanos + intervalNanos;
      intervalEndNanos = intervalEndNanos < loadEndNanos ? Math.min(next, loadEndNanos) : next;
    }
  }

  private void handOver(long endNanos, boolean last) {
    // The warm-up's intervals take the same way, so that its code is compiled beforehand too.
    int phase = endNanos > measureStartNanos ? 1 : 0;
    Tally full = tallies[phase];
    full.settle();
    if (full.isEmpty()) {
      full = null;
    } else {
      mayHandOver.acquireUninterruptibly();
      Tally spare = spareTallies.poll();
      tallies[phase] = spare == null ? newTally() : spare;
    }
    long cpuNanos = threadBusyNanos.getAsLong();
    slices.add(
        new Slice(
            full, endNanos, loadEndNanos, cpuNanos - cpuAtIntervalStartNanos, pauseNanos, last));
    cpuAtIntervalStartNanos = cpuNanos;
    pauseNanos = 0;
  }

  private Tally newTally() {
    return new Tally(kindCount, usualLimit);
  }
}
