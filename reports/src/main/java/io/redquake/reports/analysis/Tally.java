package io.redquake.reports.analysis;

import io.redquake.reports.facts.Counts;
import io.redquake.reports.store.SparseHistogram;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The counts and histograms of some operations over some time. */
public final class Tally {
  private Counts counts = Counts.NONE;
  private final Histogram latency = new Histogram(3);
  private final Histogram service = new Histogram(3);

  public void add(Counts more, SparseHistogram moreLatency, SparseHistogram moreService) {
    counts = counts.plus(more);
    moreLatency.addTo(latency);
    moreService.addTo(service);
  }

  public void add(Tally other) {
    counts = counts.plus(other.counts);
    latency.add(other.latency);
    service.add(other.service);
  }

  public Counts counts() {
    return counts;
  }

  public Histogram latency() {
    return latency;
  }

  public Histogram service() {
    return service;
  }

  public @Nullable Double errorShare() {
    return counts.scheduled() == 0 ? null : (double) counts.errors() / counts.scheduled();
  }

  /** How many samples a percentile needs for one of them to lie beyond it. */
  public static long samplesNeeded(double percentile) {
    return percentile >= 100 ? 1 : Math.round(100 / (100 - percentile));
  }

  /** The percentile in nanoseconds, or null if too few samples support it. */
  public static @Nullable Long supported(Histogram histogram, double percentile) {
    return histogram.getTotalCount() < samplesNeeded(percentile)
        ? null
        : histogram.getValueAtPercentile(percentile);
  }
}
