package io.redquake.harness.client;

import java.util.function.LongSupplier;

/** The run's one clock: nanoseconds since it was made, never negative. */
public final class RunClock implements LongSupplier {
  private final long originNanos = System.nanoTime();
  private final long originEpochMillis = System.currentTimeMillis();

  @Override
  public long getAsLong() {
    return System.nanoTime() - originNanos;
  }

  public long epochMillisAt(long runNanos) {
    return originEpochMillis + runNanos / 1_000_000;
  }
}
