package io.redquake.reports.merge;

import io.redquake.reports.facts.Check;
import io.redquake.reports.store.Run;

/**
 * A shard on the joined run's clock.
 *
 * @param lateMillis how long after the earliest shard its measured phase began
 */
record Shifted(Run run, long lateMillis) {
  String name() {
    return "Shard " + Merge.shard(run).number();
  }

  Check.Witness onJoinedClock(Check.Witness operation) {
    long lateNanos = lateMillis * 1_000_000;
    Long endNanos = operation.endNanos();
    return new Check.Witness(
        operation.who(),
        operation.what(),
        operation.startNanos() + lateNanos,
        endNanos == null ? null : endNanos + lateNanos);
  }
}
