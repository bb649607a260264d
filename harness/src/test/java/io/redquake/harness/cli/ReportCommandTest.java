package io.redquake.harness.cli;

import static io.redquake.harness.Cli.flags;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.harness.run.Interrupt;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import tools.jackson.databind.JsonNode;

/** Reports of real runs on real Redis. */
class ReportCommandTest {
  private static final String FILL =
      "for i = 1, 600000 do redis.call('HSET', KEYS[1], 'field' .. i, 'private' .. i) end";

  @TempDir Path scratch;

  @Test
  void anOutsideClientsSlowCommandIsNamedAsTheSpikesCause() {
    try (RealServer server = RealServer.start(scratch);
        Jedis outsider = new Jedis("127.0.0.1", server.port(), 120_000)) {
      outsider.eval(FILL, 1, "somebody:cart");
      Path folder = Cli.newFolder(scratch);
      Interrupt interrupt = new Interrupt();
      CompletableFuture<Cli.Result> run =
          CompletableFuture.supplyAsync(() ->
              Cli.run(
                  interrupt,
                  folder,
                  "--target",
                  server.uri(),
                  flags("--rate 1000 --keys 1000 --warmup 500ms --duration 2m --timeout 30s")));
      Cli.awaitIntervals(folder, 8);

      assertThat(outsider.hgetAll("somebody:cart")).hasSize(600_000);
      Cli.await(() -> Cli.read(folder.resolve(RunFiles.EVENTS)).contains("somebody:cart"));
      Cli.awaitIntervals(folder, 12);
      interrupt.request();

      assertThat(run.join().json().get("spikes").findValuesAsString("cause"))
          .contains("HGETALL somebody:cart");
      assertThat(Cli.read(folder.resolve(RunFiles.REPORT)))
          .contains("SLOWLOG: HGETALL somebody:cart");
    }
  }

  @Test
  void aKilledHarnessLeavesWhatReportNeeds() throws IOException, InterruptedException {
    try (RealServer server = RealServer.start(scratch)) {
      Path folder = scratch.resolve("killed");
      Process harness =
          Cli.inOwnProcess(
                  scratch.resolve("log"),
                  "run",
                  "--target",
                  server.uri(),
                  "--out",
                  folder,
                  flags("--rate 2000 --keys 1000 --warmup 0 --duration 2m"))
              .start();
      try {
        Cli.awaitIntervals(folder, 4);
      } finally {
        harness.destroyForcibly().waitFor();
      }

      assertThat(Cli.execute("report", folder).expectExit(4).output()).contains("cut off");

      JsonNode result = RunFiles.JSON.readTree(folder.resolve(RunFiles.RESULT));
      Histogram logged = untagged(folder, result.at("/operations/scheduled").asLong());
      assertThat(logged.getTotalCount())
          .isPositive()
          .isEqualTo(result.at("/operations/scheduled").asLong());
      assertThat(logged.getValueAtPercentile(99) / 1000.0)
          .isEqualTo(result.at("/latencyMicros/p99").asDouble());
    }
  }

  /** The kill may have come between an interval's histograms and its line, hence the limit. */
  private static Histogram untagged(Path folder, long limit) throws IOException {
    Histogram sum = new Histogram(3);
    try (HistogramLogReader log =
        new HistogramLogReader(folder.resolve(RunFiles.HISTOGRAMS).toFile())) {
      while (sum.getTotalCount() < limit && log.nextIntervalHistogram() instanceof Histogram next) {
        if (next.getTag() == null) {
          sum.add(next);
        }
      }
    }
    return sum;
  }

  @Test
  void aFolderWithoutARunIsBadUsage() {
    assertThat(Cli.execute("report", scratch).expectExit(2).output())
        .contains("not a run directory");
  }
}
