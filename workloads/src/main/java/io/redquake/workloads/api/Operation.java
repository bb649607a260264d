package io.redquake.workloads.api;

import org.jspecify.annotations.Nullable;

/**
 * An operation in flight. Drivers reuse these, so the public fields, which are the actor's to use
 * as it likes, hold leftovers when an operation begins.
 */
public class Operation {
  public long key;
  public long value;
  public long extra;
  public int stage;
  public @Nullable Object state;

  private int type;
  private long sentNanos;
  private int measuredCount;
  private boolean redirected;
  private boolean onReplica;
  private @Nullable String error;

  /** For the driver, before {@link Actor#begin}. */
  public final void start(int type, long sentNanos, boolean measured) {
    start(type, sentNanos, measured ? 1 : 0);
  }

  /** For the driver, before {@link Actor#begin}. */
  public final void start(int type, long sentNanos, int measuredCount) {
    this.type = type;
    this.sentNanos = sentNanos;
    this.measuredCount = measuredCount;
    this.error = null;
    this.redirected = false;
  }

  /** For a driver that routes among several nodes, before {@link Actor#onReply}. */
  public final void routed(boolean redirected, boolean onReplica) {
    this.redirected = redirected;
    this.onReplica = onReplica;
  }

  /**
   * Whether some of its commands were sent again to another node. Each ran once, but perhaps after
   * its own later commands and after the connection's later operations.
   */
  public final boolean redirected() {
    return redirected;
  }

  /** Whether a replica answered it, which may be behind the primary. */
  public final boolean onReplica() {
    return onReplica;
  }

  /** An index into {@link Workload#operations()}. */
  public final int type() {
    return type;
  }

  /** On the run's clock, not after the first byte was written. */
  public final long sentNanos() {
    return sentNanos;
  }

  /** Whether it belongs to the measured phase. Checks judge all operations; figures only these. */
  public final boolean measured() {
    return measuredCount != 0;
  }

  /**
   * 1 if {@link #measured()}, else 0. A hot path adds this instead of branching: a branch that the
   * warm-up never took makes the JVM compile the path again in the measured phase.
   */
  public final int measuredCount() {
    return measuredCount;
  }

  /**
   * Says why the operation fails: the server's error text, also from inside an EXEC reply. Errors
   * are counted by their first word. The first one noted stands.
   */
  public final void noteError(String message) {
    if (error == null) {
      error = message;
    }
  }

  public final @Nullable String error() {
    return error;
  }
}
