package io.redquake.reports.compare;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A comparison's {@code comparison.json}, written before its first round. A stored format.
 *
 * @param sides the baseline first
 * @param failIfWorse whether a candidate that is worse on some metric fails the comparison
 */
public record ComparisonPlan(int format, String command, List<Side> sides, boolean failIfWorse) {

  /**
   * One target or variant.
   *
   * @param runs its run directory for each round, relative to the comparison's
   * @param rehearsal the directory of a run whose figures do not count, if there is one
   */
  public record Side(String name, List<String> runs, @Nullable String rehearsal) {
    public Side(String name, List<String> runs) {
      this(name, runs, null);
    }
  }
}
