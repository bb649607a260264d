package io.redquake.harness.topology;

import static io.redquake.harness.Cli.flags;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.harness.run.Interrupt;
import io.redquake.reports.store.RunFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ClusterTest {
  private static final String EVERY_WORKLOAD =
      "cache,batch,register,counter,transfer,optimistic,list-append,stock,rate-limit,lock,queue,"
          + "leaderboard,expiry,bigkey";

  @TempDir static Path scratch;
  private static RealCluster cluster;

  @BeforeAll
  static void start() {
    cluster = new RealCluster(scratch);
  }

  @AfterAll
  static void stop() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "a",
        "{user}:1",
        "a{}b{c}",
        "a{b",
        "{{a}}",
        "}a{b}",
        "ключ{é}",
        "ключ",
        "123456789"
      })
  void slotsAreTheServers(String key) {
    assertThat(Slots.of(key.getBytes(UTF_8)))
        .isEqualTo(cluster.nodes.getFirst().clusterKeySlot(key));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--rate 3000 --set target.protocol=3", "--threads 2"})
  void everyWorkloadPassesWhileSlotsInUseMove(String pace) throws InterruptedException {
    Path folder = Cli.newFolder(scratch);
    CompletableFuture<Cli.Result> running =
        CompletableFuture.supplyAsync(
            () ->
                Cli.run(
                    new Interrupt(),
                    folder,
                    flags("--allow-disruption --workload " + EVERY_WORKLOAD + " " + pace),
                    flags("--warmup 0s --duration 6s --timeout 30s --connections 8 --pipeline 4"),
                    flags("--set workloads.cache.keys=100 --set workloads.bigkey.weight=0.05"),
                    List.of("--target", cluster.uri())),
            Thread.ofPlatform()::start);
    Cli.await(() -> running.isDone() || facts(folder, "interval").count() > 0);
    for (int move = 0; !running.isDone() && facts(folder, "interval").count() < 20; move++) {
      cluster.moveASlotInUse(move % 3);
    }

    Cli.Result run = running.join().expectExit(0);
    List<JsonNode> nodes = facts(folder, "node-load").toList();
    assertThat(nodes).hasSize(3);
    assertThat(nodes.stream().mapToLong(node -> node.get("redirects").asLong()).sum()).isPositive();
    assertThat(nodes.stream().mapToLong(node -> node.get("ok").asLong()).sum())
        .isEqualTo(run.number("/operations/ok"));
    assertThat(cluster.nodes).allSatisfy(node -> assertThat(node.dbSize()).isZero());
  }

  @Test
  void anOperationAcrossSlotsIsRefusedWithItsKeys() throws IOException {
    Path scenario =
        Files.writeString(
            scratch.resolve("across.yaml"),
            "workloads: [{name: move, transaction: true, commands: [DECR from, INCR to]}]");

    Cli.Result run = Cli.run(scratch, scenario, "--target", cluster.uri()).expectExit(2);

    assertThat(run.output()).contains("CROSSSLOT", ":from\"", ":to\"");
    assertThat(cluster.nodes).allSatisfy(node -> assertThat(node.dbSize()).isZero());
  }

  /** Whole lines only, as the run may be writing. */
  private static Stream<JsonNode> facts(Path folder, String type) {
    Path events = folder.resolve(RunFiles.EVENTS);
    String text = Files.exists(events) ? Cli.read(events) : "";
    return text.substring(0, text.lastIndexOf('\n') + 1)
        .lines()
        .filter(line -> line.startsWith("{\"type\":\"" + type + "\""))
        .map(RunFiles.JSON::readTree);
  }
}
