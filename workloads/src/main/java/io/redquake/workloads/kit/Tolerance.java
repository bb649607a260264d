package io.redquake.workloads.kit;

import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The allowance, in every check of a TTL, for two clocks' rounding and their different speeds. */
public record Tolerance(long nanos) {
  /** Twice the most by which NTP slews a clock. */
  private static final int DRIFT_DIVISOR = 1_000;

  public static Tolerance read(Settings settings) {
    Type<Duration> type = Type.duration(Duration.ofMillis(2), Duration.ofMinutes(1));
    return new Tolerance(settings.get("tolerance", type, Duration.ofMillis(20)).toNanos());
  }

  /** The least time, on the run's clock, that a TTL lasts. */
  public long shortestNanos(long ttlMillis) {
    long ttlNanos = TimeUnit.MILLISECONDS.toNanos(ttlMillis);
    return ttlNanos - ttlNanos / DRIFT_DIVISOR - nanos;
  }

  /** The most time, on the run's clock, that a TTL lasts. */
  public long longestNanos(long ttlMillis) {
    long ttlNanos = TimeUnit.MILLISECONDS.toNanos(ttlMillis);
    return ttlNanos + ttlNanos / DRIFT_DIVISOR + nanos;
  }
}
