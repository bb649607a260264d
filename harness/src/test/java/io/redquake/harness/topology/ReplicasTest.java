package io.redquake.harness.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class ReplicasTest {
  @TempDir Path scratch;

  /** With a second replica, a restarted primary could satisfy WAIT while the first is promoted. */
  @Test
  void aShortWaitIsUnknownAndSoNoLossWhenThePrimaryDies() throws IOException {
    Cli.Result run =
        run(
            """
            target: {topology: sentinel}
            load:
              {rate: 50, connections: 8, warmup: 0s, duration: 8s, timeout: 30s,
               wait: {replicas: 1, timeout: 100ms}}
            workloads: [counter, stock, transfer]
            faults:
              - {kind: replication-partition, at: 1s, for: 2s}
              - {kind: kill, at: 2s, for: 4s}
            thresholds: [errors < 99%]
            """,
            "--set", "target.replicas=1");

    assertThat(run.expectExit(0).number("/operations/unknown")).isPositive();
    assertThat(Cli.read(run.folder().resolve("events.jsonl"))).contains("WAIT ended with 0 of 1");
  }

  @Test
  void aClustersReplicasAnswerReadsAndItsPrimariesWrites() throws IOException {
    Cli.Result run =
        run(
            """
            target: {topology: cluster, shards: 3, replicas: 1}
            load: {rate: 2000, warmup: 0s, duration: 1s, timeout: 30s, read-from: replica}
            workloads: [{use: cache, keys: 1000, read-ratio: 75%}]
            """);

    long onReplicas = 0;
    for (JsonNode node : run.expectExit(0).json().get("nodes")) {
      assertThat(node.get("redirects").asLong()).isZero();
      onReplicas += node.get("role").asString().equals("replica") ? node.get("ok").asLong() : 0;
    }
    assertThat(onReplicas).isBetween(1_400L, 1_600L);
  }

  @Test
  void aPausedShardDoesNotHoldUpTheOthers() throws IOException {
    Cli.Result run =
        run(
            """
            target: {topology: cluster, shards: 3, replicas: 0, failover-after: 1m}
            load: {rate: 600, connections: 4, warmup: 0s, duration: 5s, timeout: 30s}
            workloads: [{use: cache, keys: 1000}]
            faults: [{kind: pause, shard: 2, at: 100ms, for: 4s}]
            """);

    // Most operations fell due in the pause, so it decides the median of any node that it held up.
    assertThat(run.json().get("nodes").findValues("p50"))
        .hasSize(3)
        .filteredOn(median -> median.asLong() > 500_000)
        .hasSize(1);
  }

  @Test
  void readingFromReplicasNeedsSome() throws IOException {
    assertThat(run("load: {read-from: replica}").expectExit(2).output()).contains("with replicas");
  }

  private Cli.Result run(String yaml, String... flags) throws IOException {
    Path scenario = Files.writeString(scratch.resolve("scenario.yaml"), yaml);
    String server = "process:" + Programs.redis72("redis-server");
    return Cli.run(scratch, scenario, "--target", server, "--seed", 1, List.of(flags));
  }
}
