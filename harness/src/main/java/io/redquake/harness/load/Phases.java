package io.redquake.harness.load;

/** When the load begins, is measured from, and ends, on the run's clock. */
public record Phases(long warmupStartNanos, long measureStartNanos, long endNanos) {

  static Phases startingAt(long warmupStartNanos, LoadPlan plan) {
    long measureStartNanos = warmupStartNanos + plan.warmup().toNanos();
    return new Phases(
        warmupStartNanos, measureStartNanos, measureStartNanos + plan.duration().toNanos());
  }

  /** A time as the run directory has it. */
  public long millisIntoMeasure(long nanos) {
    return Math.floorDiv(nanos - measureStartNanos, 1_000_000);
  }
}
