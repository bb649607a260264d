package io.redquake.harness.run;

import static io.redquake.harness.Cli.flags;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

class OnSomebodysServerTest {
  private static final List<String> BRIEF =
      flags("--warmup 0s --duration 300ms --rate 500 --keys 100 --connections 4 --timeout 30s");

  @TempDir Path scratch;
  private RealServer server;
  private Jedis jedis;

  @BeforeEach
  void start() {
    server = RealServer.start(scratch);
    jedis = new Jedis("127.0.0.1", server.port(), 60_000);
  }

  @AfterEach
  void stop() {
    jedis.close();
    server.close();
  }

  @ParameterizedTest
  @CsvSource({"1,1,yes", "1000,2,no", "50000,3,yes"})
  void countsAgreeWithTheServersOwn(int rate, int threads, String ioUring) {
    Cli.Result run =
        run(
            flags("--warmup 0s --duration 1s --keys 100 --pipeline 8 --timeout 30s"),
            List.of("--rate", rate, "--threads", threads),
            List.of("--set", "load.driver.io-uring=" + ioUring));

    assertThat(run.number("/operations/scheduled")).isEqualTo(rate);
    assertThat(run.number("/operations/ok")).isEqualTo(rate);
    int preloadTrialAndFinalReads = 100 + 2 + 100;
    assertThat(calls("get") + calls("set")).isEqualTo(rate + preloadTrialAndFinalReads);
  }

  @Test
  void aProxyThatHasNoTimeToSpareIsABusyGenerator() {
    Cli.Result run =
        run(
            flags("--warmup 0s --duration 1500ms --keys 2 --connections 4 --timeout 60s"),
            flags("--value-size 20KB --set workloads.cache.read-ratio=0"),
            List.of("--set", "faults=[{kind: fragment, size: 1, direction: requests}]"));

    // The load thread has a few operations a second to write, and the proxy every byte of them.
    assertThat(run.json().at("/generator/busyShare").asDouble())
        .as(run.output())
        .isGreaterThan(0.5);
  }

  @Test
  void removesItsOwnKeysOnlyEvenUnderTheUsersPrefix() {
    jedis.mset("app*:1", "mine", "appX:2", "mine", "other", "mine");

    run(BRIEF, "--key-prefix", "app*:").expectExit(0);

    assertThat(jedis.keys("*")).containsExactlyInAnyOrder("app*:1", "appX:2", "other");
    assertThat(calls("unlink")).isPositive();
    assertThat(jedis.info("commandstats")).doesNotContain("flush", "config|set");
  }

  @Test
  void refusesWhatWouldDisruptAndLeavesTheFolderFree() {
    jedis.configSet("maxmemory", "5mb");
    Path folder = scratch.resolve("out");

    Cli.Result tooBig = Cli.run(new Interrupt(), folder, "--target", server.uri());

    assertThat(tooBig.expectExit(2).output()).contains("--allow-disruption", "maxmemory");
    assertThat(folder).doesNotExist();
    assertThat(run(BRIEF, "--key-prefix", "").expectExit(2).output()).contains("key prefix");
    assertThat(run("--workload", "bigkey").expectExit(2).output()).contains("bigkey");
    assertThat(calls("set")).isZero();
  }

  @Test
  void logsInAsAUserSelectsAndSpeaksResp3WithoutShowingThePassword() throws IOException {
    jedis.aclSetUser("tester", "on", ">s3cr@t", "~rq:*", "+@all");
    jedis.aclSetUser("default", "off");
    String uri = "redis://tester:s3cr%40t@127.0.0.1:" + server.port() + "/3";
    Path folder = Cli.newFolder(scratch);
    Interrupt interrupt = new Interrupt();
    CompletableFuture<Cli.Result> running =
        CompletableFuture.supplyAsync(() ->
            Cli.run(
                interrupt,
                folder,
                BRIEF,
                flags("--duration 5m --set target.protocol=3 --target " + uri)));

    Cli.awaitIntervals(folder, 1);
    String clients = jedis.clientList();
    interrupt.request();
    Cli.Result run = running.join().expectExit(4);

    assertThat(clients.lines().filter(line -> line.matches(".* cmd=[gs]et .*")))
        .hasSizeGreaterThanOrEqualTo(4)
        .allSatisfy(line -> assertThat(line).contains(" db=3 ", " user=tester ", " resp=3"));
    assertThat(run.output()).doesNotContain("s3cr");
    try (Stream<Path> files = Files.list(folder)) {
      assertThat(files).allSatisfy(file -> assertThat(Cli.read(file)).doesNotContain("s3cr"));
    }
    assertThat(jedis.info("keyspace")).as("cleaned up after the interrupt").doesNotContain("db3");
  }

  @Test
  void aWrongOrMissingPasswordIsOneClearError() {
    jedis.configSet("requirepass", "right");

    Cli.Result wrong = run("--target", "redis://:hunter2@127.0.0.1:" + server.port());

    assertThat(wrong.expectExit(5).output())
        .containsOnlyOnce("WRONGPASS")
        .doesNotContain("hunter2");
    assertThat(wrong.json().get("verdict").asString()).isEqualTo("error");
    assertThat(wrong.json().get("throughput").isNull()).isTrue();
    assertThat(run(BRIEF).expectExit(5).output()).contains("REDQUAKE_PASSWORD");
  }

  @Test
  void aRefusedCommandIsFoundBeforeAnythingIsTimed() {
    jedis.aclSetUser("default", "-get");

    assertThat(run(BRIEF).expectExit(5).output()).contains("cache.get", "NOPERM");
    assertThat(jedis.dbSize()).isZero();
  }

  @Test
  void runsWithoutInfoConfigSlowlogAndScanAndSaysWhatIsMissing() {
    jedis.aclSetUser("default", "-info", "-config", "-slowlog", "-latency", "-scan", "-ping");

    Cli.Result run = run(BRIEF).expectExit(0);

    assertThat(Cli.read(run.folder().resolve(RunFiles.REPORT)))
        .contains("denies INFO", "denies CONFIG", "denies SLOWLOG", "still on the server");
  }

  @Test
  void errorRepliesAreCountedAndFailTheRun() {
    Path folder = Cli.newFolder(scratch);
    CompletableFuture<Cli.Result> running = inBackground(folder, "--duration", "3s");

    Cli.awaitIntervals(folder, 1);
    jedis.configSet("maxmemory", "1");
    Cli.Result run = running.join().expectExit(1);

    assertThat(jedis.info("errorstats"))
        .contains("errorstat_OOM:count=" + run.number("/operations/failed") + "\r");
    assertThat(run.output()).contains("OOM");
  }

  @Test
  void aServerThatDiesForGoodStillLeavesAReport() {
    Path folder = Cli.newFolder(scratch);
    CompletableFuture<Cli.Result> running =
        inBackground(folder, flags("--duration 3s --timeout 500ms"));

    Cli.awaitIntervals(folder, 1);
    server.close();
    Cli.Result run = running.join().expectExit(1);

    assertThat(run.number("/operations/scheduled")).isEqualTo(1_500);
    assertThat(run.number("/operations/unsent")).isPositive();
    assertThat(folder.resolve(RunFiles.REPORT)).exists();
  }

  @Test
  void cleanupRemovesWhatAKilledRunLeft() throws IOException {
    jedis.configSet("requirepass", "from-the-environment");
    jedis.set("rq:somebody:else", "mine");
    Path folder = scratch.resolve("killed");
    ProcessBuilder command =
        Cli.inOwnProcess(
            scratch.resolve("log"),
            "run",
            BRIEF,
            List.of("--duration", "5m", "--target", server.uri(), "--out", folder));
    command.environment().put("REDQUAKE_PASSWORD", "from-the-environment");
    Process run = command.start();
    try {
      Cli.awaitIntervals(folder, 1);
    } finally {
      run.destroyForcibly().onExit().join();
    }
    jedis.configSet("requirepass", "");

    assertThat(Cli.execute("cleanup", folder).expectExit(0).output()).contains("Removed 100 keys");
    assertThat(jedis.keys("*")).containsExactly("rq:somebody:else");
  }

  @Test
  void twoRunsWithOneSeedDoNotMeet() {
    CompletableFuture<Cli.Result> other =
        inBackground(Cli.newFolder(scratch), flags("--seed 1 --duration 2s"));

    run(BRIEF, "--seed", 1).expectExit(0);

    other.join().expectExit(0);
    assertThat(jedis.dbSize()).isZero();
  }

  private CompletableFuture<Cli.Result> inBackground(Path folder, Object... more) {
    Object[] arguments = Stream.concat(Stream.of(BRIEF), Stream.of(aimed(more))).toArray();
    return CompletableFuture.supplyAsync(
        () -> Cli.run(new Interrupt(), folder, arguments), Thread.ofPlatform()::start);
  }

  private Cli.Result run(Object... arguments) {
    return Cli.run(scratch, aimed(arguments));
  }

  private Object[] aimed(Object... arguments) {
    return Stream.concat(Stream.of("--target", server.uri()), Stream.of(arguments)).toArray();
  }

  private long calls(String command) {
    Matcher count =
        Pattern.compile("cmdstat_" + command + ":calls=(\\d+)").matcher(jedis.info("commandstats"));
    return count.find() ? Long.parseLong(count.group(1)) : 0;
  }
}
