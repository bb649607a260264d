package io.redquake.harness.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.run.Interrupt;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisDataException;

class ProxyCommandTest {
  private final StringWriter output = new StringWriter();
  private final Interrupt interrupt = new Interrupt();

  @Test
  void runsAScenariosFaultsOnAnApplicationsTraffic(@TempDir Path folder) throws IOException {
    Path scenario = folder.resolve("faults.yaml");
    Files.writeString(
        scenario,
        """
        load: {rate: 100, duration: 10m}
        faults:
          - {kind: command-error, commands: [SET], message: READONLY not now}
        """);
    try (RealServer redis = RealServer.start(folder, "--requirepass", "sesame")) {
      CompletableFuture<Integer> status =
          CompletableFuture.supplyAsync(
              () ->
                  proxy(
                      "--listen",
                      "127.0.0.1:0",
                      "--upstream",
                      "127.0.0.1:" + redis.port(),
                      "" + scenario),
              Thread.ofPlatform()::start);
      while (!output.toString().contains("begins") && !status.isDone()) {
        LockSupport.parkNanos(5_000_000);
      }
      int port =
          Integer.parseInt(
              output.toString().replaceFirst("(?s).*Listening on [\\d.]+:(\\d+).*", "$1"));
      try (Jedis application = new Jedis("127.0.0.1", port, 60_000)) {
        application.auth("sesame");
        while (trySet(application).equals("OK")) {
          LockSupport.parkNanos(5_000_000);
        }
        assertThat(trySet(application)).isEqualTo("READONLY not now");
        assertThat(application.incr("n")).isEqualTo(1);
      } finally {
        interrupt.request();
      }

      assertThat(status.join()).isZero();
      assertThat(output.toString()).contains("ends: the proxy answered 2 commands with an error");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          127.0.0.1:0 | 127.0.0.1:%d      | faults=[kill]   | is not a network fault
          127.0.0.1:0 | 127.0.0.1:%d      | fault=[reset]   | did you mean 'faults'
          127.0.0.1:%d | localhost:%d     | faults=[reset]  | would call itself
          127.0.0.1:0 | redis://:sesame@x | faults=[reset]  | must be HOST or HOST:PORT
          """)
  void refusesBadUsage(String listen, String upstream, String set, String message) {
    int port = RealServer.freePort();

    assertThat(
            proxy(
                "--listen",
                listen.formatted(port),
                "--upstream",
                upstream.formatted(port),
                "--set",
                set))
        .isEqualTo(2);
    assertThat(output.toString()).contains(message).doesNotContain("sesame");
  }

  @Test
  void aPortThatIsTakenIsAnError(@TempDir Path folder) {
    try (RealServer redis = RealServer.start(folder)) {
      assertThat(
              proxy(
                  "--listen",
                  "127.0.0.1:" + redis.port(),
                  "--upstream",
                  "127.0.0.1:" + RealServer.freePort()))
          .isEqualTo(5);
      assertThat(output.toString()).contains("Cannot listen on", "in use");
    }
  }

  private int proxy(String... arguments) {
    String[] all = new String[arguments.length + 1];
    all[0] = "proxy";
    System.arraycopy(arguments, 0, all, 1, arguments.length);
    PrintWriter writer = new PrintWriter(output, true);
    return Main.execute(writer, writer, interrupt, all);
  }

  private static String trySet(Jedis jedis) {
    try {
      return jedis.set("k", "v");
    } catch (JedisDataException e) {
      return e.getMessage();
    }
  }
}
