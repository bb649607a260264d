package io.redquake.harness.run;

import io.redquake.reports.facts.Plan;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What is decided for one run and is never part of a scenario.
 *
 * @param startAt when the warm-up should begin
 */
public record RunOptions(
    boolean allowDisruption, Plan.@Nullable Shard shard, @Nullable Instant startAt) {
  public static final RunOptions DEFAULT = new RunOptions(false, null, null);
}
