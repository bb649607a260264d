package io.redquake.harness.fault;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.RunClock;
import io.redquake.harness.target.Target;
import io.redquake.harness.topology.Slots;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.api.CheckContext;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the faults of one run share. */
final class Stage {
  /** Longer than any fault may hold a server beyond recall. */
  static final Duration REPLY_LIMIT = Duration.ofSeconds(90);

  /** How long after its end a fault may still be the cause of a failover. */
  private static final Duration AFTERMATH = Duration.ofSeconds(15);

  final Target target;
  final Routes routes;
  final String keyPrefix;
  final RunClock clock;
  private final Consumer<Fact> facts;
  final Nodes nodes;
  final ChangedSettings settings = new ChangedSettings();
  final List<Episode> active = new CopyOnWriteArrayList<>();
  final List<CheckContext.Outage> outages = new CopyOnWriteArrayList<>();
  final List<CheckContext.Outage> moves = new CopyOnWriteArrayList<>();

  /** Revoked when the run stops. */
  final Map<String, BladeAgent> agents = new ConcurrentHashMap<>();

  final Object backgroundJobs = new Object();
  final Object resharding = new Object();

  volatile boolean anyBegun;

  final Map<Endpoint.Address, Episode> lastOnNode = new ConcurrentHashMap<>();

  /** The user's commands may act on any node. */
  volatile @Nullable Episode lastExec;

  volatile long originNanos;
  volatile boolean mayHaveEvicted;

  /** Why the run cannot go on, if a fault has found that it cannot. */
  volatile @Nullable String failure;

  private final CountDownLatch stop = new CountDownLatch(1);

  Stage(
      Target target,
      Nodes nodes,
      Routes routes,
      String keyPrefix,
      RunClock clock,
      Consumer<Fact> facts) {
    this.target = target;
    this.routes = routes;
    this.keyPrefix = keyPrefix;
    this.clock = clock;
    this.facts = facts;
    this.nodes = nodes;
  }

  /** The prefix of a fault's keys. On a cluster, a hash tag puts them all on its shard. */
  String keys(Timetable.Entry entry) {
    String keys = keyPrefix + "fault:" + entry.number() + ":";
    if (!nodes.areCluster()) {
      return keys;
    }
    // A shard's first slot is the one that 'reshard' never moves.
    int slot = entry.choice().shard(nodes.first()).slots().getFirst().first();
    return keys
        + "{"
        + IntStream.iterate(0, n -> n + 1)
            .filter(n -> Slots.of(Integer.toString(n).getBytes(US_ASCII)) == slot)
            .findFirst()
            .orElseThrow()
        + "}:";
  }

  /** The newest fault that may have brought a failover of {@code node} about. */
  Optional<Episode> lastFaultOn(Endpoint node) {
    return Stream.of(lastOnNode.get(node.address()), lastExec)
        .filter(Objects::nonNull)
        .filter(episode -> episode.isActiveSince(clock.getAsLong() - AFTERMATH.toNanos()))
        .max(Comparator.comparingLong(Episode::startNanos));
  }

  /** A full disk must not keep a fault from being healed. */
  void write(Fact fact) {
    try {
      facts.accept(fact);
    } catch (UncheckedIOException e) {
      failure = e.getMessage();
    }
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
