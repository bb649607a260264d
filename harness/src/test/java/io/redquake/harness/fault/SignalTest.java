package io.redquake.harness.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The whole harness gets a signal in the middle of faults, sent to its group as a terminal does.
 */
class SignalTest {
  private static final String MAIN = "io.redquake.harness.cli.Main";

  @TempDir private Path folder;
  private Process harness;

  @AfterEach
  void endHarness() {
    if (harness != null) {
      harness.destroyForcibly();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"INT", "TERM", "KILL"})
  void leavesNoServerRunningOrStopped(String signal) throws Exception {
    run(
        "process:" + Programs.onPath("redis-server"),
        "{kind: pause, at: 200ms, for: 5m}, {kind: latency, delay: 1ms},"
            + " {kind: exec, for: 5m, start: [touch, broken], heal: [rm, broken]}");
    long pid = Long.parseLong(awaitOutput("pid ").replaceFirst("(?s).*pid (\\d+).*", "$1"));
    Rig.await("the server to be stopped", () -> stateOf(pid).equals("T"));
    Rig.await("the start command", () -> Files.exists(folder.resolve("broken")));
    List<ProcessHandle> children = harness.descendants().toList();

    signalGroup(signal);

    if (!signal.equals("KILL")) {
      assertThat(harness.exitValue()).as(ChildJvm.output(folder)).isEqualTo(4);
      String events = Files.readString(folder.resolve("out/events.jsonl"));
      assertThat(events.lines().filter(line -> line.contains("\"fault-end\"")))
          .hasSize(3)
          .allMatch(line -> line.contains("\"healed\":true"));
      assertThat(events).doesNotContain("final state could not be read");
      assertThat(folder.resolve("out/report.html")).exists();
    }
    Rig.await(
        "every child to end",
        () -> children.stream().allMatch(child -> "ZX".contains(stateOf(child.pid()))));
    assertThat(folder).isDirectoryNotContaining("glob:**/redquake-*");
    assertThat(folder.resolve("broken")).doesNotExist();
  }

  @Test
  void cleanupPutsBackWhatAKilledRunLeftChanged() throws Exception {
    try (RealServer redis = RealServer.start(folder, "--maxmemory", "1gb");
        Session session = SocketSession.open(Endpoint.loopback(redis.port()), Rig.PATIENCE)) {
      run(redis.uri(), "{kind: memory-pressure, for: 5m}");
      Rig.await("the fault", () -> !ChangedSettings.get(session, "maxmemory").equals("1073741824"));
      signalGroup("KILL");

      assertThat(ChildJvm.of(folder, MAIN, "cleanup", "out").start().waitFor()).isZero();

      assertThat(ChildJvm.output(folder)).contains("maxmemory is 1073741824 again");
      assertThat(ChangedSettings.get(session, "maxmemory")).isEqualTo("1073741824");
      assertThat(session.call("DBSIZE").longOr(-1)).isZero();
    }
  }

  private void run(String target, String faults) throws IOException {
    String flags =
        "run --duration 10m --warmup 0 --rate 100 --connections 2 --keys 100 --timeout 1m --allow-disruption --out out";
    ProcessBuilder child = ChildJvm.of(folder, MAIN, flags.split(" ", -1));
    child.command().addAll(List.of("--target", target, "--set", "faults=[" + faults + "]"));
    // A shell without job control hands an ignored SIGINT down to what it runs in the background.
    child
        .command()
        .addAll(0, List.of("" + Programs.onPath("setsid"), "env", "--default-signal=INT"));
    harness = child.start();
  }

  private String awaitOutput(String text) {
    Rig.await(text, () -> !harness.isAlive() || ChildJvm.output(folder).contains(text));
    assertThat(ChildJvm.output(folder)).contains(text);
    return ChildJvm.output(folder);
  }

  private void signalGroup(String signal) throws Exception {
    Process kill =
        new ProcessBuilder("/bin/sh", "-c", "kill -s $0 -- -$1", signal, "" + harness.pid())
            .start();
    assertThat(kill.waitFor()).isZero();
    harness.waitFor();
  }

  /** As {@code ps} shows it; X for a process that is gone. */
  private static String stateOf(long pid) {
    try {
      return Files.readString(Path.of("/proc/" + pid + "/stat"))
          .replaceFirst("(?s).*\\) (.).*", "$1");
    } catch (IOException gone) {
      return "X";
    }
  }
}
