package io.redquake.reports.facts;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One correctness check's finding.
 *
 * @param judged how many operations the check looked at
 * @param witness the few operations that prove a violation
 * @param loss acknowledged writes that vanished, allowed or not; null if this check cannot tell.
 *     Losses are added up, so two checks must not report the same writes.
 */
public record Check(
    String workload,
    String name,
    Outcome outcome,
    String explanation,
    long judged,
    List<Witness> witness,
    @Nullable Loss loss)
    implements Fact {

  public enum Outcome {
    VALID,
    INVALID,
    UNKNOWN
  }

  /**
   * An operation in a proof, in nanoseconds from the start of the measured phase.
   *
   * @param endNanos null if no reply came
   */
  public record Witness(String who, String what, long startNanos, @Nullable Long endNanos) {}

  /**
   * Lost writes.
   *
   * @param exact false if {@code writes} is a lower bound
   * @param windowNanos from the oldest lost write's acknowledgement to the outage, if known
   */
  public record Loss(long writes, boolean exact, @Nullable Long windowNanos) {
    public Loss plus(Loss other) {
      boolean otherIsLonger =
          windowNanos == null || (other.windowNanos != null && other.windowNanos > windowNanos);
      return new Loss(
          writes + other.writes,
          exact && other.exact,
          otherIsLonger ? other.windowNanos : windowNanos);
    }
  }

  public String fullName() {
    return name.startsWith(workload) ? name : workload + ": " + name;
  }
}
