package io.redquake.harness.topology;

import io.redquake.harness.client.Endpoint;
import java.util.List;

/** Where a client starts from to find a target's nodes. All nodes share one login. */
public sealed interface Seeds {
  /** One server, whatever becomes of it. */
  record Standalone(Endpoint node) implements Seeds {}

  /** A primary and its replicas; whichever says that it is the primary is taken as such. */
  record Replicated(List<Endpoint> nodes) implements Seeds {}

  /**
   * A group that Sentinels watch.
   *
   * @param nodeTemplate the data nodes' login and TLS; its address is not used
   */
  record Sentinel(List<Endpoint> sentinels, String group, Endpoint nodeTemplate) implements Seeds {}

  record Cluster(List<Endpoint> nodes) implements Seeds {}
}
