package io.redquake.harness.fault;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Info;
import io.redquake.harness.target.Polling;
import io.redquake.harness.target.TargetSpec;
import io.redquake.harness.topology.Layout;
import io.redquake.harness.topology.Seeds;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A replica is made the primary while the old one still runs.
 *
 * @param force without waiting for the replica to catch up, as Sentinel always does it
 */
record Failover(boolean force) implements Fault {
  private static final Duration LIMIT = Duration.ofSeconds(30);

  static Fault read(Settings settings) {
    return new Failover(settings.get("force", Type.FLAG, false));
  }

  @Override
  public Duration length() {
    return Duration.ZERO;
  }

  @Override
  public String description() {
    return force ? "a replica takes over at once" : "a replica takes over";
  }

  @Override
  public boolean needsPrimary() {
    return true;
  }

  @Override
  public Optional<String> refusal(TargetSpec target) {
    return NodeChoice.withoutReplicas(target);
  }

  @Override
  public void prepare(Stage stage, Layout.Shard shard) {
    var _ = NodeChoice.replicaOf(shard);
  }

  @Override
  public void run(Episode episode) {
    Layout.Shard shard = episode.shard();
    Endpoint replica = NodeChoice.replicaOf(shard);
    episode.beginOutage();
    switch (episode.stage.target.seeds()) {
      case Seeds.Sentinel group -> askSentinel(episode, group);
      case Seeds.Cluster _ ->
          order(
              replica,
              force ? List.of("CLUSTER", "FAILOVER", "FORCE") : List.of("CLUSTER", "FAILOVER"));
      default -> switchByHand(shard, replica);
    }
    boolean replaced =
        Polling.eventually(
            LIMIT,
            () -> episode.stage.nodes.ask().filter(now -> isReplaced(shard, now)).isPresent());
    episode.effect(
        replaced,
        replaced
            ? "another node was the primary after " + Words.millis(episode.elapsedNanos())
            : "the primary was still the same after " + Words.millis(episode.elapsedNanos()));
  }

  private static boolean isReplaced(Layout.Shard before, Layout now) {
    return !now.primaries().contains(before.primary());
  }

  /** It refuses while the last failover is unfinished, or no replica is fit. */
  private static void askSentinel(Episode episode, Seeds.Sentinel group) {
    try (Session session = SocketSession.open(group.sentinels().getFirst(), LIMIT)) {
      Object[] command = {"SENTINEL", "FAILOVER", group.group()};
      boolean[] accepted = {false};
      var _ =
          Polling.eventually(
              LIMIT,
              () -> {
                accepted[0] = !session.attempt(command).isError();
                return accepted[0] || episode.stage.isStopping();
              });
      if (!accepted[0]) {
        session.call(command);
      }
    }
  }

  /** What an operator does without Sentinel. The pause ends by itself if the harness is killed. */
  private void switchByHand(Layout.Shard shard, Endpoint successor) {
    Endpoint.Tcp address = (Endpoint.Tcp) successor.address();
    List<Object> follow = List.of("REPLICAOF", address.host(), address.port());
    try (Session old = SocketSession.open(shard.primary(), LIMIT)) {
      try {
        if (!force) {
          old.call("CLIENT", "PAUSE", LIMIT.multipliedBy(2).toMillis(), "WRITE");
          if (!awaitCaughtUp(old, successor)) {
            throw new RunException("the replica did not catch up, so it was not promoted");
          }
        }
        reconfigure(successor, List.of("REPLICAOF", "NO", "ONE"));
        reconfigure(shard.primary(), follow);
      } finally {
        old.call("CLIENT", "UNPAUSE");
      }
    }
    shard.replicas().stream()
        .filter(other -> !other.equals(successor))
        .forEach(other -> reconfigure(other, follow));
  }

  /** Waits until {@code replica} has all that {@code primary} has now. */
  static boolean awaitCaughtUp(Session primary, Endpoint replica) {
    long offset = Info.of(primary, "replication").number("master_repl_offset");
    try (Session session = SocketSession.open(replica, LIMIT)) {
      return Polling.eventually(
          LIMIT, () -> Info.of(session, "replication").number("slave_repl_offset") >= offset);
    }
  }

  /** A node that is started again must have its new role. */
  private static void reconfigure(Endpoint node, List<?> command) {
    order(node, command);
    try (Session session = SocketSession.open(node, LIMIT)) {
      var _ = session.attempt("CONFIG", "REWRITE");
    }
  }

  private static void order(Endpoint node, List<?> command) {
    try (Session session = SocketSession.open(node, LIMIT)) {
      session.call(command.toArray());
    }
  }
}
