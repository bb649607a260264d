package io.redquake.harness.run;

import io.redquake.reports.facts.Interval;
import java.util.List;
import org.HdrHistogram.Histogram;

/** Tells the user how far a run is. */
public interface Progress {
  Progress SILENT = new Progress() {};

  /** A step other than the load has begun. */
  default void step(String what) {}

  /**
   * An interval has been measured.
   *
   * @param latency only lent
   * @param faults the kinds of those under way
   */
  default void measured(
      Interval interval, long durationMillis, List<Histogram> latency, List<String> faults) {}
}
