package io.redquake.harness.run;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Info;
import io.redquake.harness.target.Target;
import io.redquake.harness.topology.Discovery;
import io.redquake.harness.topology.Layout;
import io.redquake.harness.topology.Seeds;
import io.redquake.harness.topology.Sessions;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** Reaches a target for all that is not load, wherever its primaries are at the moment. */
final class Access {
  /** For a reply that may be to a big preload or a big final read. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private static final Duration LEAST_CONTACT_LIMIT = Duration.ofSeconds(5);
  private static final Duration CONTACT_LIMIT_AFTER_INTERRUPT = Duration.ofSeconds(2);

  private final Duration contactLimit;
  private final Duration patience;
  private final Interrupt interrupt;
  private final Target target;
  private final ServerProfile profile;
  private Layout layout;

  /** Makes the first contact, and recognises a cluster behind a plain URI. */
  Access(Target given, Duration timeout, Interrupt interrupt) {
    this.interrupt = interrupt;
    contactLimit = longer(timeout, LEAST_CONTACT_LIMIT);
    patience = longer(timeout, PATIENCE);
    layout = Discovery.of(given.seeds(), contactLimit);
    try (Session session = SocketSession.open(layout.primaries().getFirst(), contactLimit)) {
      interrupt.onRequest(session::close);
      profile = ServerProfile.read(session, given.settings());
    }
    Seeds seeds = given.pid().isEmpty() ? given.recognised(contactLimit) : given.seeds();
    target = seeds.equals(given.seeds()) ? given : Target.at(given.endpoint(), seeds);
    if (!target.seeds().equals(given.seeds())) {
      layout = Discovery.of(target.seeds(), contactLimit);
    }
  }

  Target target() {
    return target;
  }

  /** Of the first primary, before the run. */
  ServerProfile profile() {
    return profile;
  }

  /** As last seen. */
  Layout layout() {
    return layout;
  }

  boolean isCluster() {
    return target.seeds() instanceof Seeds.Cluster;
  }

  Session open() {
    return Sessions.open(target.seeds(), layout, patience);
  }

  /** Gives primaries that are restarting or being elected a little time, and stuck ones no more. */
  void awaitServing() {
    Duration limit = interrupt.isRequested() ? CONTACT_LIMIT_AFTER_INTERRUPT : contactLimit;
    long deadlineNanos = System.nanoTime() + limit.toNanos();
    while (true) {
      try {
        layout = Discovery.of(target.seeds(), limit);
        for (Endpoint primary : layout.primaries()) {
          try (Session probe = SocketSession.open(primary, limit)) {
            ServerProfile.requireServing(probe);
          }
        }
        return;
      } catch (RunException notYet) {
        if (System.nanoTime() - deadlineNanos >= 0) {
          throw notYet;
        }
        LockSupport.parkNanos(100_000_000);
      }
    }
  }

  /** Lets the preloaded data reach every replica, so that its absence there means something. */
  void awaitReplicas() {
    for (Layout.Shard shard : layout.shards()) {
      long written = replicationOffset(shard.primary(), "master_repl_offset");
      long deadlineNanos = System.nanoTime() + patience.toNanos();
      for (Endpoint replica : shard.replicas()) {
        while (replicationOffset(replica, "slave_repl_offset") < written
            && !interrupt.isRequested()) {
          if (System.nanoTime() - deadlineNanos >= 0) {
            throw new RunException(
                "The replica " + replica + " has not caught up with the preload");
          }
          LockSupport.parkNanos(20_000_000);
        }
      }
    }
  }

  private long replicationOffset(Endpoint node, String field) {
    try (Session session = SocketSession.open(node, contactLimit)) {
      return Info.of(session, "replication").number(field);
    }
  }

  <T> List<T> fromEachPrimary(Function<Session, T> work) {
    List<T> results = new ArrayList<>();
    for (Endpoint primary : layout.primaries()) {
      try (Session session = SocketSession.open(primary, patience)) {
        results.add(work.apply(session));
      }
    }
    return results;
  }

  /**
   * Each primary's process and its count of evictions; empty if one does not tell. A restart resets
   * the count, so only equal readings from the same processes show that nothing was evicted.
   */
  Map<Endpoint, List<String>> evictionCounts(Restarts restarts) {
    Map<Endpoint, List<String>> counts = new HashMap<>();
    for (Endpoint primary : layout.primaries()) {
      try (Session session = SocketSession.open(primary, contactLimit)) {
        Info info = restarts.watch(primary, () -> Info.of(session, "default"));
        if (info.number("evicted_keys") < 0) {
          return Map.of();
        }
        counts.put(primary, List.of(info.text("run_id"), info.text("evicted_keys")));
      }
    }
    return counts;
  }

  private static Duration longer(Duration one, Duration other) {
    return one.compareTo(other) > 0 ? one : other;
  }
}
