package io.redquake.harness.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.target.LogTail;
import io.redquake.harness.target.Readiness;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/**
 * Against the real agent, which only a user can install. {@link ChaosBladeReplayTest} needs none.
 */
@EnabledIfEnvironmentVariable(named = "CHAOSBLADE_HOME", matches = ".+")
class ChaosBladeAgentTest {
  private static final String THROW =
      "{kind: chaosblade, for: 5m, action: throwCustomException, %s flags: {%s methodname: get,"
          + " exception: java.lang.RuntimeException, exception-message: from the agent}}";

  @Test
  void delaysCommandsOfTheReferenceServerAndIsRevoked() {
    try (Rig rig =
        new Rig("reference", "{kind: chaosblade, for: 5m, action: delay, flags: {time: 300}}")) {
      long pid = rig.target.pid().orElseThrow();
      assertThat(runsAgent(pid)).isTrue();

      rig.start();
      Rig.await("a slow GET", () -> rig.millisOf("GET", "k") >= 300);

      assertThat(rig.stop()).containsPattern("counted [1-9]").contains("is destroyed");
      Rig.await("a fast GET", () -> rig.millisOf("GET", "k") < 100);
      Rig.await("the agent to leave", () -> !runsAgent(pid));
    }
  }

  @Test
  void isAttachedAgainAfterARestart() {
    String late = THROW.formatted("at: 2s,", "");
    try (Rig rig = new Rig("reference", "{kind: kill, for: 0}, " + late)) {
      rig.start();
      Rig.await("the restart", () -> !rig.ends().isEmpty());
      Rig.await("the exception", () -> rig.ask("GET", "k").contains("from the agent"));
      assertThat(rig.ask("SET", "k", "v")).isEqualTo("OK");

      rig.stop();

      assertThat(rig.ask("GET", "k")).isEqualTo("v");
    }
  }

  @Test
  void anExperimentOnAMethodThatNobodyCallsHadNoEffect() {
    try (Rig rig =
        new Rig(
            "reference",
            "{kind: chaosblade, for: 1ms, action: delay, flags: {time: 1, methodname: none}}")) {
      rig.start().run.awaitEnd();

      assertThat(rig.ends()).singleElement().matches(end -> !end.tookEffect() && end.healed());
    }
  }

  @Test
  void reachesAnotherJvmByItsProcessId(@TempDir Path folder) throws IOException {
    int port = RealServer.freePort();
    Process other =
        ChildJvm.of(
                folder,
                "io.redquake.server.ServerMain",
                "--port",
                "" + port,
                "--bind",
                "127.0.0.1",
                "--enable-debug-command",
                "local")
            .start();
    String fault =
        THROW.formatted("pid: " + other.pid() + ",", "classname: io.redquake.server.chaos.Hook,");
    try {
      var endpoint = Endpoint.loopback(port);
      Rig.await("the server", () -> Readiness.of(endpoint) == Readiness.State.SERVING);
      try (Rig rig = new Rig("redis://127.0.0.1:" + port, fault);
          var hook = rig.direct()) {
        hook.call("DEBUG", "CHAOS-HOOK");
        rig.start();
        Rig.await("the exception", () -> rig.ask("GET", "k").contains("from the agent"));

        rig.stop();

        assertThat(hook.call("GET", "k").isNull()).isTrue();
        Rig.await("the agent to leave", () -> !runsAgent(other.pid()));
      }
    } finally {
      other.destroyForcibly().onExit().join();
    }
  }

  @Test
  void aProcessThatIsNoJvmIsLeftAlone() {
    try (Rig redis = Rig.onRedis("")) {
      String fault = THROW.formatted("pid: " + redis.target.pid().orElseThrow() + ",", "");

      assertThatThrownBy(() -> Rig.onRedis(fault)).hasMessageContaining("is not a JVM");
      assertThat(redis.ask("PING")).isEqualTo("PONG");
    }
  }

  /** The agent's HTTP server names its threads after the sandbox. */
  private static boolean runsAgent(long pid) {
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid + "/task"))) {
      return threads.anyMatch(
          thread -> LogTail.of(thread.resolve("comm"), 1).startsWith("sandbox-jetty"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
