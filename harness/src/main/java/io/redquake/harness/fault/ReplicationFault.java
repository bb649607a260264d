package io.redquake.harness.fault;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.proxy.Direction;
import io.redquake.harness.proxy.FaultProxy;
import io.redquake.harness.proxy.Rule;
import io.redquake.harness.proxy.Rules;
import io.redquake.harness.target.ServerGroup;
import io.redquake.harness.target.StartedServer;
import io.redquake.harness.target.TargetSpec;
import io.redquake.harness.topology.Layout;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Units;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A rule on the links from a primary to its replicas. What it holds back is lost with the primary,
 * as a real backlog in the primary's buffers would be.
 */
record ReplicationFault(Duration length, String what, Supplier<Rule> rule) implements Fault {
  static Fault delay(Settings settings, Duration open) {
    Duration delay = settings.require("delay", NetworkFault.DELAY);
    return new ReplicationFault(
        NetworkFault.length(settings, open),
        "replication delayed by " + Units.print(delay),
        () -> Rules.latency(Direction.REPLIES, 1, delay, Duration.ZERO, Set.of()));
  }

  static Fault partition(Settings settings, Duration open) {
    return new ReplicationFault(
        NetworkFault.length(settings, open),
        "replication held back",
        () -> Rules.partition(Direction.BOTH, 1));
  }

  @Override
  public String description() {
    return what + Words.lasting(length);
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
  public void run(Episode episode) {
    ServerGroup group = (ServerGroup) episode.stage.target;
    FaultProxy proxy = Objects.requireNonNull(group.replicationProxy());
    Map<Endpoint.Address, StartedServer> processes = group.processes();
    // All nodes of the shards, so that the rule follows a failover.
    List<Endpoint.Address> chosen =
        episode.layout().shards().stream()
            .filter(shard -> episode.scope().test(shard.primary().address()))
            .flatMap(shard -> new Layout(List.of(shard)).nodes().stream())
            .map(Endpoint::address)
            .toList();
    // The proxy knows a node by the port behind it.
    List<Endpoint.Address> behind =
        processes.entrySet().stream()
            .filter(node -> chosen.contains(node.getKey()))
            .map(node -> node.getValue().endpoint().address())
            .toList();
    Rule inForce = rule.get();
    episode.begin();
    proxy.add(inForce, behind::contains);
    try {
      episode.hold();
    } finally {
      proxy.remove(inForce);
    }
    episode.end();
    episode.effect(inForce.tookEffect(), "the proxy " + inForce.evidence());
    if (!episode.overlaps()) {
      episode.stage.nodes.ask().ifPresent(now -> confirmCaughtUp(episode, now, chosen));
    }
  }

  private static void confirmCaughtUp(
      Episode episode, Layout layout, List<Endpoint.Address> chosen) {
    for (Layout.Shard shard : layout.shards()) {
      for (Endpoint replica :
          chosen.contains(shard.primary().address()) ? shard.replicas() : List.<Endpoint>of()) {
        try (Session primary = SocketSession.open(shard.primary(), Stage.REPLY_LIMIT)) {
          boolean caughtUp = Failover.awaitCaughtUp(primary, replica);
          episode.healing(caughtUp, replica + (caughtUp ? " has caught up" : " is still behind"));
        }
      }
    }
  }
}
