package io.redquake.harness.run;

import static io.redquake.harness.Cli.flags;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class TourTest {
  @TempDir Path scratch;

  /** The two runs share the machine, as the tour must be able to. */
  @ParameterizedTest
  @ValueSource(strings = {"reference", "process:redis-server"})
  void passesWithALogAndLosesWritesWithoutOne(String target) {
    if (target.startsWith("process:")) {
      Programs.onPath("redis-server");
    }
    CompletableFuture<Cli.Result> forgetful =
        CompletableFuture.supplyAsync(
            () -> Cli.run(scratch, "tour", "--target", target, "--config", "appendonly=no"),
            Thread.ofPlatform()::start);

    Cli.Result durable = Cli.run(scratch, "tour", "--target", target);

    assertThat(forgetful.join().expectExit(3).output())
        .containsPattern("[1-9][0-9,]* acknowledged writes");
    JsonNode result = durable.expectExit(0).json();
    assertThat(result.get("faults").findValuesAsString("kind"))
        .containsExactly("latency", "slow-command", "kill");
    assertThat(result.get("faults").findValuesAsString("tookEffect")).containsOnly("true");
    assertThat(result.get("checks").findValuesAsString("outcome"))
        .hasSizeGreaterThanOrEqualTo(5)
        .containsOnly("valid");
    assertThat(durable.number("/latencyMicros/max")).isGreaterThan(1_000_000);
  }

  @Test
  void ctrlCLeavesAReportAndNoChild() throws IOException {
    Path folder = scratch.resolve("out");
    Path log = scratch.resolve("log");
    Process run =
        Cli.inOwnProcess(
                log,
                "run",
                flags("--warmup 0s --duration 5m --rate 100 --keys 100"),
                "--out",
                folder)
            .start();
    List<ProcessHandle> children;
    try {
      Cli.awaitIntervals(folder, 2);
      children = run.descendants().toList();
      // SIGTERM, which shares its handler with SIGINT: a background job inherits SIGINT ignored.
      run.destroy();
      run.onExit().join();
    } finally {
      run.destroyForcibly();
    }

    Cli.Result result = new Cli.Result(run.exitValue(), Cli.read(log), folder).expectExit(4);
    assertThat(result.number("/operations/ok")).isPositive();
    assertThat(folder.resolve(RunFiles.REPORT)).exists();
    assertThat(children).isNotEmpty();
    Cli.await(() -> children.stream().allMatch(child -> child.info().command().isEmpty()));
  }
}
