package io.redquake.harness.driver;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.topology.Seeds;
import io.redquake.workloads.settings.UsageException;
import java.util.function.UnaryOperator;

/**
 * A target's nodes, and the way to each.
 *
 * @param primary the server, or one primary of a group; all nodes have its login and TLS
 * @param route what the load dials in order to reach a node, which may be a fault proxy
 */
public record Nodes(Endpoint primary, Seeds seeds, UnaryOperator<Endpoint> route) {

  Endpoint dialPrimary() {
    return route.apply(primary);
  }

  /** For a node that a library has discovered. Sentinels are no part of the load's traffic. */
  Endpoint.Tcp dial(String host, int port) {
    Endpoint node = primary.sibling(host, port);
    boolean isSentinel =
        seeds instanceof Seeds.Sentinel group
            && group.sentinels().stream().anyMatch(one -> one.address().equals(node.address()));
    return tcp(isSentinel ? node : route.apply(node));
  }

  static Endpoint.Tcp tcp(Endpoint endpoint) {
    if (endpoint.address() instanceof Endpoint.Tcp tcp) {
      return tcp;
    }
    throw new UsageException(
        "This driver cannot use a Unix socket here. A unix:// target needs one, and so does a fault"
            + " that names commands on a TLS target; use --driver native");
  }
}
