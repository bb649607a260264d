package io.redquake.harness.target;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for what a server does not announce. */
public final class Polling {
  public static final long PERIOD_NANOS = 10_000_000;

  private Polling() {}

  /** Polls until {@code condition} holds, and returns false if it does not within the limit. */
  public static boolean eventually(Duration limit, BooleanSupplier condition) {
    long deadlineNanos = System.nanoTime() + limit.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadlineNanos > 0) {
        return false;
      }
      LockSupport.parkNanos(PERIOD_NANOS);
    }
    return true;
  }
}
