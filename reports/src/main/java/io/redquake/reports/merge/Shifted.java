package io.redquake.reports.merge;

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
}
