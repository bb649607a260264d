package io.redquake.harness.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.harness.target.Polling;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JvmFaultTest {
  @Test
  void aDelayHoldsTheChosenCommands() {
    try (Rig rig =
        new Rig("reference", "{kind: jvm-delay, delay: 200ms, commands: get, for: 5m}")) {
      rig.start();
      Rig.await(
          "three slow GETs in a row",
          () -> IntStream.range(0, 3).allMatch(_ -> rig.millisOf("GET", "k") >= 200));

      assertThat(rig.stop()).matches("[1-9]\\d* commands were delayed.*");
      Rig.await("a fast GET", () -> rig.millisOf("GET", "k") < 100);
    }
  }

  @Test
  void anExceptionFailsACommandAndItsTransactionWhole() {
    try (Rig rig = new Rig("reference", "{kind: jvm-exception, commands: [SET], for: 5m}");
        Session client = rig.client()) {
      rig.start();
      Rig.await("an error", () -> rig.ask("SET", "k", 1).contains("injected by Redquake"));
      client.call("MULTI");
      client.call("INCR", "n");
      assertThat(client.attempt("SET", "k", 2).isError()).isTrue();
      assertThat(client.attempt("EXEC").text()).startsWith("EXECABORT");

      assertThat(rig.stop()).contains("2 commands failed");
      assertThat(client.call("SET", "k", 3).text()).isEqualTo("OK");
      assertThat(client.call("GET", "n").isNull()).isTrue();
    }
  }

  @Test
  void burningAndCollectingUseTheServersProcessorTime() {
    try (Rig rig = new Rig("reference", "{kind: cpu-burn, threads: 1, for: 5m}, full-gc")) {
      ProcessHandle server = ProcessHandle.of(rig.target.pid().orElseThrow()).orElseThrow();
      Duration before = cpu(server);
      rig.start();
      Rig.await(
          "processor time",
          () -> cpu(server).minus(before).toMillis() > 700 && rig.ends().size() == 1);

      assertThat(rig.stop()).contains("were burnt", "count of collections rose by");
      Rig.await("the server to go idle", () -> isIdle(server));
    }
  }

  @Test
  void anExperimentEndsWithItsConnection() {
    try (Rig rig = new Rig("reference", "")) {
      try (Session owner = rig.direct()) {
        owner.call("DEBUG", "CHAOS-THROW", 1);
        assertThat(rig.ask("INCR", "n")).startsWith("ERR internal error");
        assertThat(rig.ask("PING")).isEqualTo("PONG");
      }

      Rig.await("commands to work", () -> rig.ask("INCR", "n").equals("1"));
    }
  }

  @Test
  void aMisspeltCommandIsFoundBeforeTheRun() {
    assertThatThrownBy(() -> new Rig("reference", "{kind: jvm-exception, commands: [GTE]}"))
        .isInstanceOf(RunException.class)
        .hasMessageContaining("'gte'");
  }

  private static boolean isIdle(ProcessHandle server) {
    Duration before = cpu(server);
    return !Polling.eventually(
        Duration.ofMillis(300), () -> cpu(server).minus(before).toMillis() > 20);
  }

  private static Duration cpu(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow();
  }
}
