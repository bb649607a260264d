package io.redquake.reports.analysis;

import java.util.List;

/**
 * A stretch in which the worst latency stood far above the run's usual.
 *
 * @param peakMillis the middle of the interval in which the slowest operation ended
 * @param causes the likeliest first; empty if it is unexplained
 */
public record Spike(
    long startMillis, long endMillis, long peakMillis, long peakNanos, List<Cause> causes) {

  public enum Kind {
    FAULT,
    SLOW_COMMAND,
    FORK,
    FSYNC,
    EVICTIONS,
    EXPIRY,
    SERVER_EVENT,
    GENERATOR,
    SERVER_CPU
  }

  /**
   * One explanation.
   *
   * @param title a few words, such as the command and its key
   * @param evidence a sentence that says where it was seen
   */
  public record Cause(Kind kind, String title, String evidence) {}

  public String title() {
    return causes.isEmpty() ? "unexplained" : causes.getFirst().title();
  }
}
