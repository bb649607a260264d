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
 * @param faultFree whether the run did nothing that could keep a reply from coming
 * @param moves the times at which keys were being moved between the nodes of a cluster
 */
public record CheckContext(
    List<Outage> outages,
    long allowedLossNanos,
    boolean mayHaveEvicted,
    String serverSettings,
    Duration budget,
    long allowedStalenessNanos,
    boolean faultFree,
    List<Outage> moves) {

  /** Allows a replica's reads any age, and any reply to stay away. */
  public CheckContext(
      List<Outage> outages,
      long allowedLossNanos,
      boolean mayHaveEvicted,
      String serverSettings,
      Duration budget) {
    this(
        outages,
        allowedLossNanos,
        mayHaveEvicted,
        serverSettings,
        budget,
        Long.MAX_VALUE,
        false,
        List.of());
  }

  /**
   * One outage, or one spell of moving keys.
   *
   * @param startNanos just before the fault was applied
   * @param endNanos when the server was seen to answer again; the load may have seen it sooner
   */
  public record Outage(String kind, long startNanos, long endNanos) {
    public boolean overlaps(Outage other) {
      return startNanos <= other.endNanos && other.startNanos <= endNanos;
    }
  }
}
