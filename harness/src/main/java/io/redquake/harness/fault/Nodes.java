package io.redquake.harness.fault;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Target;
import io.redquake.harness.topology.Discovery;
import io.redquake.harness.topology.Layout;
import io.redquake.harness.topology.Seeds;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** A target's nodes, their roles just now, and the processes of those that Redquake started. */
final class Nodes implements AutoCloseable {
  private static final Duration ASKING_LIMIT = Duration.ofMillis(500);
  private static final Duration FIRST_LIMIT = Duration.ofSeconds(10);

  private final Seeds seeds;
  private final Discovery discovery;
  private final Map<Endpoint.Address, ServerControl> controls = new HashMap<>();
  private final Layout first;
  private volatile Layout known;

  Nodes(Target target) {
    seeds = target.seeds();
    first = Discovery.of(seeds, FIRST_LIMIT);
    known = first;
    discovery = new Discovery(seeds, ASKING_LIMIT);
    target.processes().forEach((node, server) -> controls.put(node, new ServerControl(server)));
  }

  boolean areSeveral() {
    return !(seeds instanceof Seeds.Standalone);
  }

  boolean areCluster() {
    return seeds instanceof Seeds.Cluster;
  }

  /** As it was before any fault, and so with every slot at home. */
  Layout first() {
    return first;
  }

  /** Empty if nobody can tell just now. */
  Optional<Layout> ask() {
    try {
      known = discovery.current();
      return Optional.of(known);
    } catch (RunException _) {
      return Optional.empty();
    }
  }

  /** As it is now, or else as it was last seen. */
  Layout layout() {
    return ask().orElse(known);
  }

  ServerControl control(Endpoint node) {
    ServerControl control = controls.get(node.address());
    if (control == null) {
      throw new RunException("Redquake did not start the server at " + node);
    }
    return control;
  }

  /** Whether every shard has a primary that serves, and no failover is under way. */
  boolean areSettled() {
    boolean primariesServe =
        ask().filter(now -> now.primaries().stream().allMatch(this::isServingPrimary)).isPresent();
    return primariesServe
        && (!(seeds instanceof Seeds.Sentinel group)
            || group.sentinels().stream()
                .anyMatch(one -> holds(one, session -> isCalm(session, group))));
  }

  /** {@code master}, {@code slave}, or empty for a node that does not answer. */
  static String roleOf(Endpoint node) {
    try (Session session = SocketSession.open(node, ASKING_LIMIT)) {
      return session.call("ROLE").next().text();
    } catch (RunException _) {
      return "";
    }
  }

  @Override
  public void close() {
    discovery.close();
  }

  private boolean isServingPrimary(Endpoint node) {
    return roleOf(node).equals("master")
        && (!areCluster()
            || holds(
                node,
                session -> session.call("CLUSTER", "INFO").text().contains("cluster_state:ok")));
  }

  private static boolean isCalm(Session sentinel, Seeds.Sentinel group) {
    ReplyReader fields = sentinel.call("SENTINEL", "MASTER", group.group());
    while (fields.hasNext()) {
      if (fields.next().text().equals("flags")) {
        return fields.next().text().equals("master");
      }
    }
    return false;
  }

  private static boolean holds(Endpoint node, Predicate<Session> question) {
    try (Session session = SocketSession.open(node, ASKING_LIMIT)) {
      return question.test(session);
    } catch (RunException _) {
      return false;
    }
  }
}
