package io.redquake.workloads.kit;

import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import io.redquake.workloads.settings.Units;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The allowance, in every check of a TTL, for two clocks' rounding and their different speeds. */
public record Tolerance(long nanos) {
  /** Twice the most by which NTP slews a clock. */
  private static final int DRIFT_DIVISOR = 1_000;

  /** A duration that Redis can take as a TTL, as whole milliseconds. */
  public static final Type<Long> TTL_MILLIS =
      inMillis(Type.duration(Duration.ofMillis(1), Duration.ofDays(10)));

  public static Tolerance read(Settings settings) {
    Type<Duration> type = Type.duration(Duration.ofMillis(2), Duration.ofMinutes(1));
    return new Tolerance(settings.get("tolerance", type, Duration.ofMillis(20)).toNanos());
  }

  /** Reads a TTL that must be long enough to be judged with this tolerance. */
  public long readTtlMillis(Settings settings, String name, Duration fallback) {
    long millis = settings.get(name, TTL_MILLIS, fallback.toMillis());
    if (shortestNanos(millis) <= 0) {
      throw settings.problem(
          name,
          "'%s' must be longer than 'tolerance', which is %s"
              .formatted(name, Units.print(Duration.ofNanos(nanos))));
    }
    return millis;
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

  private static Type<Long> inMillis(Type<Duration> type) {
    return Type.of(
        type.description(),
        type.parser().andThen(Duration::toMillis),
        type.printer().compose(Duration::ofMillis));
  }
}
