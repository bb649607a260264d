package io.redquake.workloads.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One check's finding.
 *
 * @param explanation one sentence
 * @param judged how many operations the check looked at
 * @param witness the few operations that prove a violation
 * @param loss acknowledged writes that vanished, allowed or not; null if this check cannot tell
 */
public record CheckResult(
    String name,
    Outcome outcome,
    String explanation,
    long judged,
    List<Witness> witness,
    @Nullable Loss loss) {

  public enum Outcome {
    VALID,
    INVALID,
    UNKNOWN
  }

  /**
   * An operation in a proof, timed on the run's clock.
   *
   * @param who such as "connection 7" or "final read"
   * @param endNanos null if no reply came
   */
  public record Witness(String who, String what, long startNanos, @Nullable Long endNanos) {}

  /**
   * Lost writes.
   *
   * @param exact false if {@code writes} is a lower bound
   * @param windowNanos from the oldest lost write's acknowledgement to the outage, if known
   */
  public record Loss(long writes, boolean exact, @Nullable Long windowNanos) {}
}
