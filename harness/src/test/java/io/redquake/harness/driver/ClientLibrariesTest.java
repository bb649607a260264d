package io.redquake.harness.driver;

import static io.redquake.harness.driver.DriverRuns.JEDIS;
import static io.redquake.harness.driver.DriverRuns.LETTUCE;
import static io.redquake.harness.driver.DriverRuns.assertEveryCheckHolds;
import static io.redquake.harness.driver.DriverRuns.assertFlawless;
import static io.redquake.harness.driver.DriverRuns.everyWorkload;
import static io.redquake.harness.driver.DriverRuns.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.testing.Certificates;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

class ClientLibrariesTest {
  private static final String REDIS = "process:redis-server";
  private static final List<String> COUNTER = List.of("counter");
  private static final List<String> DROPPED_REPLIES =
      List.of(
          "--set",
          "faults=[{kind: drop-reply, commands: INCR, at: 200ms, for: 400ms}]",
          "--target",
          REDIS);

  @TempDir Path scratch;

  @ParameterizedTest
  @CsvSource({"reference, 2", "reference, 3", REDIS + ", 2", REDIS + ", 3"})
  void everyWorkloadPassesWithBothLibraries(String target, int protocol) {
    Programs.onPath("redis-server");
    for (String driver : List.of(JEDIS, LETTUCE)) {
      assertFlawless(
          run(
              scratch,
              driver,
              everyWorkload(),
              "--target",
              target,
              "--set",
              "target.protocol=" + protocol));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {JEDIS + ", pool-size: 3", LETTUCE + ", auto-reconnect: no"})
  void aKillAndResetsRaiseNoFalseAlarm(String driver) {
    Programs.onPath("redis-server");
    String faults = "[{kind: reset, every: 150ms, times: 4}, {kind: kill, at: 800ms, for: 100ms}]";

    Cli.Result run =
        run(
            scratch,
            driver,
            everyWorkload(),
            Cli.flags("--duration 1500ms --target " + REDIS),
            List.of("--set", "faults=" + faults));

    assertEveryCheckHolds(run);
    assertThat(run.json().at("/faults/4/tookEffect").asBoolean()).as(run.output()).isTrue();
  }

  @Test
  void lettuceAppliesWritesTwiceWhenTheirRepliesAreDropped() {
    Programs.onPath("redis-server");

    Cli.Result run = run(scratch, LETTUCE, COUNTER, DROPPED_REPLIES);

    assertThat(run.expectExit(3).output()).contains("a second time", "auto-reconnect=no");
  }

  @ParameterizedTest
  @ValueSource(strings = {"use: native", JEDIS, LETTUCE + ", auto-reconnect: no"})
  void theOthersLeaveSuchAWriteUnknown(String driver) {
    Programs.onPath("redis-server");

    Cli.Result run = run(scratch, driver, COUNTER, DROPPED_REPLIES);

    assertEveryCheckHolds(run);
    assertThat(run.number("/operations/unknown")).isPositive();
  }

  @Test
  void threadsShareOnePoolThatIsSmallerThanTheConnections() {
    // The harness's own sessions need places too.
    try (RealServer server = RealServer.start(scratch, "--maxclients", "8")) {
      assertFlawless(
          run(
              scratch,
              JEDIS + ", pool-size: 2",
              List.of("optimistic", "transfer", "queue", "batch"),
              Cli.flags("--connections 24 --threads 12 --target " + server.uri())));
    }
  }

  @Test
  void aPoolThatRunsDryFailsTheRunInJedissWords() {
    Programs.onPath("redis-server");

    Cli.Result run =
        run(
            scratch,
            JEDIS + ", pool-size: 1, pool-wait: 20ms",
            COUNTER,
            List.of("--target", REDIS, "--threshold", "errors < 0.1%"),
            List.of("--set", "faults=[{kind: latency, delay: 100ms, for: 500ms}]"));

    assertThat(run.expectExit(1).json().toString()).contains("Timeout waiting for idle object");
  }

  @ParameterizedTest
  @ValueSource(strings = {JEDIS, LETTUCE + ", auto-reconnect: no"})
  void logsInOverTlsThroughTheProxyAndKeepsToItsDatabase(String driver) {
    Path pem = Certificates.selfSigned(scratch, "server");
    int port = RealServer.freePort();
    String options =
        "--tls-port %d --tls-cert-file server.pem --tls-key-file server.key --tls-ca-cert-file server.pem"
                .formatted(port)
            + " --user app on >sesame ~* &* +@all --requirepass admin";
    String target =
        "target={use: 'rediss://app:sesame@localhost:%d/3', protocol: 3, ca: %s, cert: %2$s, key: %s}"
            .formatted(port, pem, scratch.resolve("server.key"));
    try (RealServer server = RealServer.start(scratch, options.split(" ", -1));
        Jedis admin = new Jedis("127.0.0.1", server.port(), 60_000)) {
      Cli.Result run =
          run(
              scratch,
              driver,
              List.of("counter", "batch", "transfer"),
              List.of("--set", target, "--set", "faults=[{kind: reset, every: 100ms, times: 5}]"));

      assertEveryCheckHolds(run);
      admin.auth("admin");
      assertThat(admin.dbSize()).as("keys in database 0").isZero();
      assertThat(admin.info("errorstats"))
          .as("only the probe")
          .doesNotContainPattern("NOAUTH:count=(?!1\\b)");
      assertThat(run.output()).doesNotContain("sesame");
    }
  }

  @Test
  void lettuceTakesAUnixSocketAndJedisSaysThatItCannot() {
    Path socket = scratch.resolve("redis.sock");
    try (RealServer _ = RealServer.start(scratch, "--unixsocket", socket.toString())) {
      assertFlawless(run(scratch, LETTUCE, COUNTER, "--target", "unix://" + socket));
      assertThat(
              run(scratch, JEDIS, COUNTER, "--target", "unix://" + socket).expectExit(2).output())
          .contains("cannot use a Unix socket", "--driver native");
    }
  }
}
