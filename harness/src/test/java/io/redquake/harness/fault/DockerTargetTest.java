package io.redquake.harness.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.harness.client.Endpoint;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Testcontainers finds its engine in the environment, so the checks run in a child JVM. */
class DockerTargetTest {
  private static final String TARGET = "'docker:" + DockerEngine.IMAGE + "'";

  private static DockerEngine engine;

  @BeforeAll
  static void startEngine(@TempDir Path folder) throws IOException {
    engine = new DockerEngine(folder);
  }

  @AfterAll
  static void stopEngine() {
    if (engine != null) {
      engine.close();
    }
  }

  @Test
  void takesEveryProcessFaultAndLeavesNoContainer(@TempDir Path folder) throws Exception {
    Process child = start(folder, Faults.class);

    assertThat(child.waitFor()).as(() -> ChildJvm.output(folder)).isZero();
    assertThat(engine.containers()).isEmpty();
  }

  @Test
  void aPausedContainerDoesNotOutliveAKilledHarness(@TempDir Path folder) throws IOException {
    Process child = start(folder, EndlessPause.class);
    try {
      Rig.await("the pause", () -> !child.isAlive() || ChildJvm.output(folder).contains("silent"));
      assertThat(engine.containers()).as(() -> ChildJvm.output(folder)).contains("Paused");
    } finally {
      child.destroyForcibly();
    }

    Rig.await("the container to be removed", () -> engine.containers().isEmpty());
  }

  private static Process start(Path folder, Class<?> main) throws IOException {
    ProcessBuilder child = ChildJvm.of(folder, main.getName());
    child.environment().putAll(engine.environment());
    return child.start();
  }

  static final class Faults {
    private Faults() {}

    static void main() {
      String faults =
          "{kind: kill, for: 100ms}, {kind: restart, at: 50ms}, {kind: pause, at: 100ms, for: 300ms}";
      try (Rig rig = new Rig("{use: " + TARGET + ", config: {requirepass: sesame}}", faults)) {
        Endpoint endpoint = rig.target.endpoint();
        rig.ask("SET", "k", "kept");
        String runId = rig.info().text("run_id");

        assertThat(rig.start().finish()).contains("went unanswered", "served again");

        assertThat(rig.ask("GET", "k")).isEqualTo("kept");
        assertThat(rig.info().text("run_id")).isNotEqualTo(runId);
        assertThat(rig.target.endpoint()).isEqualTo(endpoint);
      }
      try (Rig rig = new Rig(TARGET, "restart, {kind: truncate-aof, at: 5m}")) {
        rig.start();
        Rig.await("the restart", () -> !rig.ends().isEmpty());
        assertThat(rig.stop()).contains("with status 0");
      }
      try (Rig rig = new Rig(TARGET, "{kind: truncate-aof, for: 0}")) {
        rig.ask("SET", "first", 1);
        rig.ask("SET", "last", 1);

        assertThat(rig.start().finish()).contains("status 137");

        assertThat(rig.ask("EXISTS", "first")).isEqualTo("1");
        assertThat(rig.ask("EXISTS", "last")).isEqualTo("0");
      }
      assertThatThrownBy(() -> new Rig("{use: " + TARGET + ", config: {maxmemry: 1}}", ""))
          .hasMessageContainingAll("ended with status 1", "Bad directive");
    }
  }

  static final class EndlessPause {
    private EndlessPause() {}

    static void main() {
      try (Rig rig = new Rig(TARGET, "{kind: pause, for: 5m}")) {
        rig.start();
        Rig.await("silence", () -> ProcessFaultTest.isSilent(rig));
        IO.println("silent");
        rig.run.awaitEnd();
      }
    }
  }
}
