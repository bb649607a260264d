package io.redquake.harness.fault;

import io.redquake.harness.client.RunClock;
import io.redquake.harness.target.StartedServer;
import io.redquake.harness.target.Target;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.api.CheckContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the faults of one run share. */
final class Stage {
  /** Longer than any fault may hold a server beyond recall. */
  static final Duration REPLY_LIMIT = Duration.ofSeconds(90);

  final Target target;
  final Route route;
  final String keyPrefix;
  final RunClock clock;
  final Consumer<Fact> facts;
  final @Nullable ServerControl control;
  final ChangedSettings settings = new ChangedSettings();
  final List<Episode> active = new CopyOnWriteArrayList<>();
  final List<CheckContext.Outage> outages = new CopyOnWriteArrayList<>();

  /** Revoked when the run stops. */
  final Map<String, BladeAgent> agents = new ConcurrentHashMap<>();

  final AtomicInteger started = new AtomicInteger();

  volatile long originNanos;
  volatile boolean mayHaveEvicted;

  /** Why the run cannot go on, if a fault has found that it cannot. */
  volatile @Nullable String failure;

  private final CountDownLatch stop = new CountDownLatch(1);

  Stage(Target target, Route route, String keyPrefix, RunClock clock, Consumer<Fact> facts) {
    this.target = target;
    this.route = route;
    this.keyPrefix = keyPrefix;
    this.clock = clock;
    this.facts = facts;
    this.control = target instanceof StartedServer server ? new ServerControl(server) : null;
  }

  static String keys(String keyPrefix, Timetable.Entry entry) {
    return keyPrefix + "fault:" + entry.number() + ":";
  }

  void stop() {
    stop.countDown();
  }

  boolean isStopping() {
    return stop.getCount() == 0;
  }

  /** Waits until a time on the run's clock, and returns false if the run is stopped first. */
  boolean waitUntil(long runNanos) {
    try {
      return !stop.await(runNanos - clock.getAsLong(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
