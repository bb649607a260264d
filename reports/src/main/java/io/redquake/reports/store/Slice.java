package io.redquake.reports.store;

import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Interval;

/** An interval with its histograms of all operations, which stay compressed until asked for. */
public final class Slice {
  private final Interval interval;
  private final Counts counts;
  private final String encodedLatency;
  private final String encodedLag;
  private final long worstNanos;
  private final long medianNanos;
  private final long worstLagNanos;
  private final long medianLagNanos;

  Slice(Interval interval, String encodedLatency, String encodedLag) {
    this.interval = interval;
    this.counts = interval.total();
    this.encodedLatency = encodedLatency;
    this.encodedLag = encodedLag;
    SparseHistogram latency = SparseHistogram.decode(encodedLatency);
    SparseHistogram lag = SparseHistogram.decode(encodedLag);
    this.worstNanos = latency.max();
    this.medianNanos = latency.median();
    this.worstLagNanos = lag.max();
    this.medianLagNanos = lag.median();
  }

  public Interval interval() {
    return interval;
  }

  public long startMillis() {
    return interval.startMillis();
  }

  public long endMillis() {
    return interval.endMillis();
  }

  public Counts counts() {
    return counts;
  }

  public SparseHistogram latency() {
    return SparseHistogram.decode(encodedLatency);
  }

  public SparseHistogram lag() {
    return SparseHistogram.decode(encodedLag);
  }

  public long worstNanos() {
    return worstNanos;
  }

  public long medianNanos() {
    return medianNanos;
  }

  public long worstLagNanos() {
    return worstLagNanos;
  }

  public long medianLagNanos() {
    return medianLagNanos;
  }

  /** The longest that the generator itself kept an operation waiting. */
  public long generatorStallNanos() {
    return Math.max(worstLagNanos, interval.pauseNanos());
  }
}
