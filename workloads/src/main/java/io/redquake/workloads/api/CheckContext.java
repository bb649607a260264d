package io.redquake.workloads.api;

import java.time.Duration;
import java.util.List;

/**
 * What happened to the server, as far as it bears on a check. Times are on the run's clock.
 *
 * @param outages the faults in which the server's process ended or was replaced
 * @param allowedLossNanos how long before an outage acknowledged writes may vanish: 0 for none,
 *     {@code Long.MAX_VALUE} for any
 * @param mayHaveEvicted false only if the server is known to have evicted nothing
 * @param serverSettings its persistence and eviction settings, as text for an explanation
 * @param budget the time that one check may take
 * @param allowedStalenessNanos how old a replica's answer may be; {@code Long.MAX_VALUE} for any
 */
public record CheckContext(
    List<Outage> outages,
    long allowedLossNanos,
    boolean mayHaveEvicted,
    String serverSettings,
    Duration budget,
    long allowedStalenessNanos) {

  /** Allows a replica's reads any age. */
  public CheckContext(
      List<Outage> outages,
      long allowedLossNanos,
      boolean mayHaveEvicted,
      String serverSettings,
      Duration budget) {
    this(outages, allowedLossNanos, mayHaveEvicted, serverSettings, budget, Long.MAX_VALUE);
  }

  /**
   * One outage.
   *
   * @param startNanos just before the fault was applied
   * @param endNanos when the server was seen to answer again; the load may have seen it sooner
   */
  public record Outage(String kind, long startNanos, long endNanos) {}
}
