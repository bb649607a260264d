package io.redquake.harness.target;

import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;

/**
 * The servers that Redquake starts for a target.
 *
 * @param replicas for each primary
 * @param failoverAfter the silence after which Sentinels or a cluster take a node for dead
 */
public record Topology(Kind kind, int shards, int replicas, int sentinels, Duration failoverAfter) {
  /** The values of {@code target.topology}. */
  public enum Kind {
    STANDALONE,
    REPLICATED,
    SENTINEL,
    CLUSTER
  }

  /** Long enough that a busy machine does not cause failovers of its own. */
  private static final Duration USUAL_SILENCE = Duration.ofSeconds(3);

  /** For somebody's servers, whose numbers are found out only once connected. */
  static Topology unknown(Kind kind) {
    return new Topology(kind, 0, 0, 0, Duration.ZERO);
  }

  static Topology read(Settings target, Kind kind) {
    boolean isCluster = kind == Kind.CLUSTER;
    return new Topology(
        kind,
        isCluster ? target.get("shards", Type.integer(1, 16), 3) : 1,
        kind == Kind.STANDALONE
            ? 0
            : target.get("replicas", Type.integer(isCluster ? 0 : 1, 5), isCluster ? 0 : 1),
        kind == Kind.SENTINEL ? target.get("sentinels", Type.integer(1, 7), 3) : 0,
        isCluster || kind == Kind.SENTINEL
            ? target.get(
                "failover-after",
                Type.duration(Duration.ofMillis(100), Duration.ofMinutes(10)),
                USUAL_SILENCE)
            : Duration.ZERO);
  }
}
