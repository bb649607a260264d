package io.redquake.harness.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.server.EmbeddedServer;
import io.redquake.server.Server;
import io.redquake.server.dispatch.Stats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IoThreadsTest {
  /** A closed loop, so that many connections are ready at once and the threads are used. */
  private static final String SCENARIO =
      """
      load: {connections: 100, warmup: 1s, duration: 6s, timeout: 30s}
      workloads:
        - {use: cache, keys: 1000}
        - {use: batch}
        - {use: register}
        - {use: counter}
        - {use: transfer}
        - {use: optimistic}
        - {use: list-append}
        - {use: stock}
        - {use: rate-limit}
        - {use: lock}
        - {use: queue}
        - {use: leaderboard}
        - {use: expiry}
        - {use: bigkey}
      """;

  @Test
  void everyWorkloadPassesOnTheReferenceServerWithIoThreads(@TempDir Path scratch)
      throws IOException {
    Path scenario = Files.writeString(scratch.resolve("threads.yaml"), SCENARIO);

    try (EmbeddedServer server =
        EmbeddedServer.start("--io-threads", "4", "--io-threads-do-reads", "yes")) {
      Cli.Result result =
          Cli.run(scratch, scenario, "--target", server.uri(), "--allow-disruption").expectExit(0);

      assertThat(result.json().get("checks").findValuesAsString("outcome"))
          .hasSizeGreaterThanOrEqualTo(14)
          .containsOnly("valid");
      Stats stats = server.inspect(Server::stats);
      assertThat(stats.threadedReads).isPositive();
      assertThat(stats.threadedWrites).isPositive();
    }
  }
}
