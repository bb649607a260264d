package io.redquake.harness.load;

import io.redquake.harness.topology.Router;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.api.Actor;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The nodes of a replicated group or a cluster. */
public final class RoutedDestination extends Destination {
  private record Key(LoadThread thread, int node) {}

  private final Router router;
  private final boolean readsFromReplicas;
  private final Consumer<Fact> facts;
  private final Map<Key, NodeTally> tallies = new ConcurrentHashMap<>();

  /** {@code facts} gets each node's share of the measured phase when this is closed. */
  public RoutedDestination(Router router, boolean readsFromReplicas, Consumer<Fact> facts) {
    this.facts = facts;
    this.router = router;
    this.readsFromReplicas = readsFromReplicas;
  }

  @Override
  public void close() {
    router.close();
    for (Router.Node node : router.known()) {
      NodeTally sum = new NodeTally();
      tallies.forEach((key, tally) -> {
        if (key.node == node.index()) {
          sum.add(tally);
        }
      });
      if (!sum.isEmpty()) {
        facts.accept(sum.describe(node));
      }
    }
  }

  @Override
  Connection newConnection(LoadThread thread, int number, Actor[] actors) {
    return new RoutedConnection(thread, this, number, actors);
  }

  Router router() {
    return router;
  }

  boolean readsFromReplicas() {
    return readsFromReplicas;
  }

  NodeTally tally(LoadThread thread, Router.Node node) {
    return tallies.computeIfAbsent(new Key(thread, node.index()), _ -> new NodeTally());
  }
}
