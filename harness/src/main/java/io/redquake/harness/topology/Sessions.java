package io.redquake.harness.topology;

import io.redquake.harness.client.SocketSession;
import io.redquake.workloads.api.Session;
import java.time.Duration;

/** Opens a session on any target: to its primary of the moment, or routed across its cluster. */
public final class Sessions {
  private Sessions() {}

  public static Session open(Seeds seeds, Duration timeout) {
    return open(seeds, Discovery.of(seeds, timeout), timeout);
  }

  public static Session open(Seeds seeds, Layout layout, Duration timeout) {
    return seeds instanceof Seeds.Cluster
        ? new ClusterSession(layout, timeout)
        : SocketSession.open(layout.primaries().getFirst(), timeout);
  }
}
