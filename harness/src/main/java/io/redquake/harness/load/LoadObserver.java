package io.redquake.harness.load;

import io.redquake.reports.facts.Interval;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Follows the load, on the thread that runs the engine. An exception stops the load. */
public interface LoadObserver {
  /** Every connection is open, and the times are fixed. */
  default void starting(Phases phases) {}

  /** How busy the fault proxy has been since the last call, from 0 to 1. */
  default double proxyBusyShare() {
    return 0;
  }

  /** An interval of the warm-up ended. */
  default void warmingUp(
      Interval interval,
      List<Histogram> latency,
      List<Histogram> service,
      @Nullable Histogram lag) {}

  /** An interval of the measured phase or the drain ended. The histograms are only lent. */
  void measured(
      Interval interval, List<Histogram> latency, List<Histogram> service, @Nullable Histogram lag);
}
