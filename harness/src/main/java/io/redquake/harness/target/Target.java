package io.redquake.harness.target;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.topology.Seeds;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** A server that a run can use. Closing it ends a server that Redquake started, and no other. */
public interface Target extends AutoCloseable {
  /** Somebody's running server. */
  static Target at(Endpoint endpoint) {
    return at(endpoint, new Seeds.Standalone(endpoint));
  }

  /** Somebody's running servers, of which {@code endpoint} is one. */
  static Target at(Endpoint endpoint, Seeds seeds) {
    return new Target() {
      @Override
      public Seeds seeds() {
        return seeds;
      }

      @Override
      public Endpoint endpoint() {
        return endpoint;
      }

      @Override
      public void close() {}
    };
  }

  Endpoint endpoint();

  /** How to find all of its nodes. */
  default Seeds seeds() {
    return new Seeds.Standalone(endpoint());
  }

  /** As {@link #seeds}, but asks a lone server whether it is a node of a cluster. */
  default Seeds recognised(Duration timeout) {
    if (!(seeds() instanceof Seeds.Standalone(Endpoint node))) {
      return seeds();
    }
    try (Session session = SocketSession.open(node, timeout)) {
      long enabled = Info.of(session, "cluster").number("cluster_enabled");
      boolean cluster =
          enabled < 0 ? session.attempt("CLUSTER", "SLOTS").elements() > 0 : enabled == 1;
      return cluster ? new Seeds.Cluster(List.of(node)) : seeds();
    }
  }

  /** The servers that Redquake started, by the addresses that clients know them by. */
  default Map<Endpoint.Address, StartedServer> processes() {
    return Map.of();
  }

  /** The server's process on this machine, if Redquake started one. A restart changes it. */
  default OptionalLong pid() {
    return OptionalLong.empty();
  }

  /** What Redquake and the scenario set on a started server, without secrets. */
  default Map<String, String> settings() {
    return Map.of();
  }

  @Override
  void close();
}
