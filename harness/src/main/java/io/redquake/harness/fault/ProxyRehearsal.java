package io.redquake.harness.fault;

import io.redquake.harness.proxy.Direction;
import io.redquake.harness.proxy.FaultProxy;
import io.redquake.harness.proxy.Rule;
import io.redquake.harness.proxy.Rules;
import java.time.Duration;
import java.util.Set;

/**
 * Puts a slight delay on the warm-up's traffic, on and off. Otherwise the first fault is the first
 * to run the proxy's code for holding bytes, and the JVM's work on that is booked to the fault.
 */
final class ProxyRehearsal {
  private static final Duration DELAY = Duration.ofNanos(200_000);
  private static final long ON_NANOS = 150_000_000;
  private static final long OFF_NANOS = 50_000_000;
  private static final long LONGEST_NANOS = 10_000_000_000L;

  /** The end of the warm-up is left alone. */
  private static final long CLEAR_NANOS = 500_000_000;

  private ProxyRehearsal() {}

  static void run(Stage stage) {
    FaultProxy proxy = stage.routes.proxy();
    long lastNanos = stage.originNanos - CLEAR_NANOS;
    long onNanos = stage.originNanos - LONGEST_NANOS;
    while (stage.waitUntil(onNanos) && stage.clock.getAsLong() < lastNanos) {
      Rule rule = Rules.latency(Direction.BOTH, 1, DELAY, Duration.ZERO, Set.of());
      proxy.add(rule);
      var _ = stage.waitUntil(stage.clock.getAsLong() + ON_NANOS);
      proxy.remove(rule);
      onNanos = stage.clock.getAsLong() + OFF_NANOS;
    }
  }
}
