package io.redquake.harness.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Readiness;
import io.redquake.harness.target.StartedServer;
import io.redquake.reports.facts.Fact;
import io.redquake.testing.Programs;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProcessFaultTest {
  private final Path redis = Programs.onPath("redis-server");

  @ParameterizedTest
  @ValueSource(strings = {"7.0", "7.2", "8", "valkey"})
  void aKilledServerComesBackWithItsData(String version) {
    Path program =
        switch (version) {
          case "7.2" -> Programs.redis72("redis-server");
          case "8" -> Programs.redis8("redis-server");
          case "valkey" -> Programs.valkey9("valkey-server");
          default -> redis;
        };
    try (Rig rig = new Rig(Rig.process(program, ""), "{kind: kill, for: 5m}")) {
      long pid = rig.target.pid().orElseThrow();
      rig.ask("SET", "k", "kept");

      rig.start();
      Rig.await("the process to end", () -> ProcessHandle.of(pid).isEmpty());
      long downNanos = rig.clock.getAsLong();
      assertThat(Readiness.of(rig.target.endpoint())).isEqualTo(Readiness.State.UNAVAILABLE);

      assertThat(rig.stop()).contains("status 137", "served again");
      assertThat(rig.ask("GET", "k")).isEqualTo("kept");
      assertThat(rig.target.settings()).containsEntry("appendfsync", "always");
      CheckContext.Outage outage = rig.run.outages().getFirst();
      assertThat(downNanos).isBetween(outage.startNanos(), outage.endNanos());
    }
  }

  @Test
  void aKillLosesWhatAGracefulRestartSaves() {
    String target = Rig.process(redis, "appendonly: no");
    try (Rig killed = new Rig(target, "{kind: kill, for: 0}");
        Rig restarted = new Rig(target, "restart")) {
      killed.ask("SET", "k", "v");
      restarted.ask("SET", "k", "v");
      String runId = restarted.info().text("run_id");

      killed.start().finish();
      assertThat(restarted.start().finish()).contains("with status 0");

      assertThat(killed.ask("EXISTS", "k")).isEqualTo("0");
      assertThat(restarted.ask("EXISTS", "k")).isEqualTo("1");
      assertThat(restarted.info().text("run_id")).isNotEqualTo(runId);
    }
  }

  @Test
  void aRestartIsOverOnlyWhenTheDataIsLoaded() {
    String slowLoading = "key-load-delay: 500, loading-process-events-interval-bytes: 1024";
    try (Rig rig = new Rig(Rig.process(redis, slowLoading), "restart")) {
      rig.ask("DEBUG", "POPULATE", 1_000);

      rig.start().finish();

      assertThat(rig.ask("DBSIZE")).isEqualTo("1000");
      assertThat(rig.info().fields()).containsKey("errorstat_LOADING");
    }
  }

  @Test
  void aPausedServerAnswersLateOnTheSameConnection() {
    try (Rig rig = Rig.onRedis("{kind: pause, for: 5m}");
        Session client = rig.client()) {
      rig.start();
      Rig.await("silence", () -> isSilent(rig));

      assertThat(rig.stop()).contains("went unanswered");
      assertThat(client.call("PING").text()).isEqualTo("PONG");
      assertThat(rig.run.outages()).isEmpty();
    }
  }

  @Test
  void aPauseThatTakesHoldOnlyAfterSomeAnswersIsProved() {
    try (Rig rig = withoutSigstop("{kind: pause, for: 5m}")) {
      long startNanos = System.nanoTime();
      rig.ask("CONFIG", "RESETSTAT");
      rig.start();
      Rig.await(
          "answers", () -> rig.info().text("cmdstat_ping").matches("calls=([3-9]|\\d\\d+),.*"));

      ((StartedServer) rig.target).signal(StartedServer.Signal.STOP);
      long stoppedNanos = System.nanoTime();
      Rig.await(
          "most of the pause to be silent",
          () ->
              isSilent(rig) && System.nanoTime() - stoppedNanos > 2 * (stoppedNanos - startNanos));

      assertThat(rig.stop()).contains("went unanswered");
    }
  }

  @Test
  void aPauseThatNeverTakesHoldHadNoEffect() {
    try (Rig rig = withoutSigstop("{kind: pause, for: 1s}")) {
      rig.start().run.awaitEnd();

      assertThat(rig.ends()).singleElement().matches(end -> !end.tookEffect() && end.healed());
    }
  }

  @Test
  void faultsOverlap() {
    String faults =
        """
        {kind: pause, for: 400ms}, {kind: kill, at: 100ms, for: 200ms},
        {kind: kill, at: 200ms, for: 50ms}, {kind: pause, at: 250ms, for: 300ms},
        {kind: restart, at: 450ms}, {kind: expiry-storm, at: 600ms, size: 10}
        """;
    try (Rig rig = Rig.onRedis(faults)) {
      rig.ask("SET", "k", "kept");

      rig.start().run.awaitEnd();

      assertThat(rig.ends()).hasSize(6).allMatch(Fact.FaultEnd::healed);
      assertThat(rig.run.outages()).hasSize(3);
      assertThat(rig.ask("GET", "k")).isEqualTo("kept");
    }
  }

  @Test
  void aServerFaultWaitsForAServerThatIsDown() {
    try (Rig rig = Rig.onRedis("{kind: kill, for: 1s}, {kind: script-flush, at: 700ms}")) {
      rig.start().finish();

      assertThat(rig.facts)
          .filteredOn(
              fact -> fact instanceof Fact.FaultStart start && start.kind().equals("script-flush"))
          .singleElement()
          .matches(fact -> ((Fact.FaultStart) fact).startMillis() >= 1_000);
    }
  }

  @Test
  void repeatsThatNeverCameAreReportedAndCountedOnesKeepTheRunFromPassing() {
    String slow = "{kind: exec, start: [sleep, 300], every: 1ms, %s}";
    try (Rig rig =
        Rig.onRedis(slow.formatted("times: 3") + ", " + slow.formatted("at: 599990ms"))) {
      // The second entry's ten repeats begin now, in the last moment of the run.
      rig.run.start(rig.clock.getAsLong() - Rig.RUN.minusMillis(10).toNanos());
      Rig.await("both to begin", () -> rig.run.active().size() == 2);
      rig.run.stop();
      assertThat(rig.facts)
          .filteredOn(Fact.Doubt.class::isInstance)
          .singleElement()
          .matches(doubt -> doubt.toString().contains("2 of 3 planned faults (exec) did not"));
      assertThat(rig.facts).filteredOn(Fact.Note.class::isInstance).hasSize(1);
    }
  }

  @Test
  void aCutLogLosesItsLastTransactionWhole() {
    try (Rig rig = Rig.onRedis("{kind: truncate-aof, for: 0}")) {
      rig.ask("SET", "first", 1);
      rig.ask("EVAL", "redis.call('SET', 'a', 1); redis.call('SET', 'b', 1)", 0);

      assertThat(rig.start().finish()).contains("incr.aof from");

      assertThat(rig.ask("EXISTS", "first")).isEqualTo("1");
      assertThat(rig.ask("EXISTS", "a", "b")).isEqualTo("0");
    }
  }

  @Test
  void aServerThatDoesNotComeBackIsShownWithItsLog() {
    try (Rig rig =
        new Rig(Rig.process(redis, "aof-load-truncated: no"), "{kind: truncate-aof, for: 0}")) {
      rig.ask("SET", "k", "v");

      rig.start().run.awaitEnd();

      assertThat(rig.ends()).singleElement().matches(end -> end.tookEffect() && !end.healed());
      assertThat(rig.run.failure().orElseThrow()).contains("status 1", "Unexpected end of file");
    }
  }

  @Test
  void execPassesArgumentsAsTheyAreAndHealsWhenStopped(@TempDir Path folder) {
    Path marker = folder.resolve("a b; $HOME");
    String fault =
        "{kind: exec, for: 5m, start: [touch, '%1$s'], heal: [rm, '%1$s']}".formatted(marker);
    try (Rig rig = Rig.onRedis(fault)) {
      rig.start();
      Rig.await("the file", () -> Files.exists(marker));

      assertThat(rig.stop()).contains("the heal command exited with status 0");
      assertThat(marker).doesNotExist();
      assertThat(rig.run.outages()).hasSize(1);
    }
  }

  @Test
  void execReportsCommandsThatFail(@TempDir Path folder) throws IOException {
    Path healed = Files.createFile(folder.resolve("healed"));
    String faults =
        """
        {kind: exec, start: [sh, -c, 'echo no such node $1; exit 3', -a, sesame], heal: [rm, '%s']},
        {kind: exec, start: ['true'], verify: ['false']},
        {kind: exec, start: [sleep, 300], timeout: 100ms},
        {kind: exec, start: [no-such-program], heal: ['false']}
        """
            .formatted(healed);
    try (Rig rig = Rig.onRedis(faults)) {
      rig.start().run.awaitEnd();

      assertThat(rig.ends()).hasSize(4).noneMatch(Fact.FaultEnd::tookEffect);
      assertThat(rig.ends()).filteredOn(Fact.FaultEnd::healed).hasSize(3);
      assertThat(rig.ends().toString())
          .contains("status 3 (no such node ***)", "did not end", "not found")
          .doesNotContain("sesame");
      assertThat(healed).doesNotExist();
    }
  }

  /** The faults' SIGSTOP does not reach the server. */
  private Rig withoutSigstop(String faultsYaml) {
    return new Rig(
        Rig.process(redis, ""),
        faultsYaml,
        real ->
            (StartedServer)
                Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {StartedServer.class},
                    (self, method, arguments) ->
                        switch (method.getName()) {
                          case "processes" -> Map.of(real.endpoint().address(), self);
                          case "signal" ->
                              arguments[0] == StartedServer.Signal.STOP
                                  ? null
                                  : method.invoke(real, arguments);
                          default -> method.invoke(real, arguments);
                        }));
  }

  static boolean isSilent(Rig rig) {
    try (Session session = SocketSession.open(rig.target.endpoint(), Duration.ofMillis(500))) {
      session.call("PING");
      return false;
    } catch (RunException e) {
      return e.getMessage().contains("did not answer") && !rig.run.active().isEmpty();
    }
  }
}
