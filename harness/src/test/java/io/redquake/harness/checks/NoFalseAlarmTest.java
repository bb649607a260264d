package io.redquake.harness.checks;

import static io.redquake.harness.Cli.flags;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.harness.run.Interrupt;
import io.redquake.server.EmbeddedServer;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/**
 * All bundled workloads at once against servers that do nothing wrong. {@code
 * -Dredquake.seeds=1..20} repeats the runs with kills and resets.
 */
class NoFalseAlarmTest {
  private static final String EVERY_WORKLOAD =
      """
      load: {rate: 2500, connections: 24, pipeline: 3, threads: 2, warmup: 0s, duration: 4s, timeout: 20s}
      workloads:
        - {use: cache, weight: 10, keys: 500, multi-key-ratio: 0.2, ttl: 2s}
        - {use: batch, weight: 10}
        - {use: register, weight: 10, keys: 10}
        - {use: counter, weight: 10, keys: 10}
        - {use: transfer, weight: 10, banks: 3}
        - {use: optimistic, weight: 10, pairs: 3}
        - {use: list-append, weight: 10, groups: 2}
        - {use: stock, weight: 10, shops: 3, stock: 40}
        - {use: rate-limit, weight: 10, keys: 3, limit: 10, window: 300ms}
        - {use: lock, weight: 10, locks: 3, forget: 2%}
        - {use: queue, weight: 10, queues: 2, mix: {push: 6, work: 5}}
        - {use: leaderboard, weight: 10, boards: 2, players: 30}
        - {use: expiry, weight: 10}
        - {use: bigkey, weight: 1, elements: 600, batch: 200, string-size: 100KB}
      thresholds: [errors <= 100%]
      """;

  @TempDir Path scratch;

  static Stream<List<String>> targetsAndSeeds() {
    String[] seeds = System.getProperty("redquake.seeds", "1").split("\\.\\.", -1);
    return IntStream.rangeClosed(
            Integer.parseInt(seeds[0]), Integer.parseInt(seeds[seeds.length - 1]))
        .boxed()
        .flatMap(seed ->
            Stream.of("reference", "process:redis-server")
                .map(target -> List.of(target, "" + seed)));
  }

  @ParameterizedTest
  @MethodSource("targetsAndSeeds")
  void everyCheckIsValidThroughKillsAndResets(List<String> targetAndSeed) throws IOException {
    Random random = new Random(Long.parseLong(targetAndSeed.getLast()));
    // The latency keeps operations in flight, so that each reset and the kill leave some unknown.
    String faults =
        """
        faults:
          - {kind: latency, at: 0s, for: 3s, delay: 4ms, jitter: 3ms}
          - {kind: reset, at: %dms}
          - {kind: reset, at: %dms}
          - {kind: kill, at: %dms, for: 10ms}
        """
            .formatted(
                random.nextInt(200, 700), random.nextInt(900, 1_300), random.nextInt(1_500, 2_000));
    Cli.Result result =
        run(
            targetAndSeed.getFirst(),
            faults,
            "--config appendonly=yes --config appendfsync=always --seed "
                + targetAndSeed.getLast());
    assertThat(outcomes(result.expectExit(0))).hasSize(14).containsOnly("valid");
    assertThat(result.number("/operations/unknown")).isPositive();
  }

  @Test
  void aLossThatTheScenarioAllowsIsCountedAndPasses() throws IOException {
    Cli.Result result =
        run(
            "process:redis-server",
            "faults: [{kind: kill, at: 1s, for: 10ms}]\nexpect: {lost-writes: any}\n",
            "--config appendonly=no --duration 2s");
    assertThat(outcomes(result.expectExit(0))).containsOnly("valid");
    assertThat(result.output()).containsPattern("[1-9][0-9,]* acknowledged writes");
  }

  @Test
  void evictionLeavesChecksUndecidedAndTheCacheValid() throws IOException {
    Cli.Result result =
        run(
            "process:redis-server",
            "",
            "--config maxmemory=3mb --config maxmemory-policy=allkeys-random --duration 2s --set workloads.0.value-size=8KB");
    List<String> outcomes = outcomes(result.expectExit(4));
    assertThat(outcomes).contains("unknown").doesNotContain("invalid").first().isEqualTo("valid");
  }

  @ParameterizedTest
  @CsvSource({"any, 0", "none, 3"})
  void aRestartThatNoFaultDeclaredIsHeldAgainstTheAllowedLoss(String allowed, int exitCode)
      throws Exception {
    Path out = Cli.newFolder(scratch);
    Path scenario =
        Files.writeString(
            scratch.resolve("outside.yaml"),
            """
            load: {rate: 500, connections: 4, warmup: 0s, duration: 2s}
            workloads: [{use: transfer}]
            expect: {lost-writes: %s}
            thresholds: [errors <= 100%%]
            """
                .formatted(allowed));
    int port;
    CompletableFuture<Cli.Result> run;
    try (RealServer server = RealServer.start(scratch)) {
      port = server.port();
      run =
          CompletableFuture.supplyAsync(
              () -> Cli.run(new Interrupt(), out, scenario, "--target", server.uri()));
      Cli.awaitIntervals(out, 1);
    }
    try (EmbeddedServer _ = EmbeddedServer.start("--port", "" + port)) {
      assertThat(run.get().expectExit(exitCode).output())
          .contains("writes were lost", "which no fault asked for");
    }
  }

  @Test
  void aLimitOnStalenessThatNoWorkloadCanJudgeIsRefused() {
    Cli.Result result =
        Cli.run(
            scratch,
            flags(
                "--set target.topology=replicated --set load.read-from=replica --set expect.stale-reads=1s"));
    assertThat(result.expectExit(2).output()).contains("needs the register workload");
  }

  private Cli.Result run(String target, String more, String flags) throws IOException {
    if (target.startsWith("process:")) {
      Programs.onPath("redis-server");
    }
    Path scenario = Files.writeString(scratch.resolve("all.yaml"), EVERY_WORKLOAD + more);
    return Cli.run(scratch, scenario, "--target", target, flags(flags));
  }

  private static List<String> outcomes(Cli.Result result) {
    JsonNode checks = result.json().get("checks");
    return checks.findValuesAsString("outcome");
  }
}
