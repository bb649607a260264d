package io.redquake.harness.run;

import static io.redquake.harness.Cli.flags;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.redquake.harness.Cli;
import io.redquake.server.EmbeddedServer;
import io.redquake.testing.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The generator's own machine runs short of something. */
class HostileMachineTest {
  /** Far longer than a test may take, so that only a prompt end passes. */
  private static final List<String> ENDLESS = flags("--warmup 0s --duration 1h --timeout 1m");

  @AutoClose private static final EmbeddedServer SERVER = EmbeddedServer.start();

  @TempDir Path scratch;

  @Test
  void aDiskThatHistoriesFillStillGetsAReport() throws IOException {
    Cli.Result run = onSmallDisk("1m", "true", flags("--workload counter --pipeline 16"));

    assertThat(run.expectExit(5).output()).contains("No space left on device");
    assertThat(run.json().get("verdict").asString()).isEqualTo("error");
  }

  @Test
  void aDiskThatIsFullFromTheStart() throws IOException {
    Cli.Result run = onSmallDisk("64k", "head -c 64k /dev/zero > disk/ballast", List.of());

    assertThat(run.expectExit(5).output()).contains("cannot be written: No space left on device");
  }

  @Test
  void aDiskWithNoRoomForAReport() throws IOException {
    Cli.Result run = onSmallDisk("24k", "true", flags("--keys 100 --rate 500"));

    assertThat(run.expectExit(5).output()).contains("disk/out", "No space left on device");
  }

  @Test
  void tooFewFileDescriptorsForTheConnectionsThroughTheProxy() throws IOException {
    Cli.Result run =
        inShell(
            List.of(),
            "ulimit -n 500 && exec \"$@\" --out out",
            flags("--connections 200 --set faults=[reset]"));

    assertThat(run.expectExit(5).output())
        .contains("Too few file descriptors", "200 connections", "the limit is 500", "ulimit -n");
    assertThat(run.json().get("verdict").asString()).isEqualTo("error");
  }

  @Test
  void aTakenPort() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Cli.Result run = Cli.run(scratch, ENDLESS, "--config", "port=" + taken.getLocalPort());

      assertThat(run.expectExit(5).output()).contains("port " + taken.getLocalPort(), "in use");
      assertThat(run.json().get("verdict").asString()).isEqualTo("error");
    }
  }

  /** The disk is a tmpfs that only the run's own process sees. */
  private Cli.Result onSmallDisk(String size, String first, List<String> flags) throws IOException {
    List<String> namespace = List.of("unshare", "-rm");
    assumeTrue(
        Programs.find("unshare").isPresent()
            && new ProcessBuilder("unshare", "-rm", "true").start().onExit().join().exitValue()
                == 0,
        "mount namespaces are not allowed here");
    Files.createDirectory(scratch.resolve("disk"));
    String script =
        """
        mount -t tmpfs -o size=%s none disk && %s || exit
        "$@" --out disk/out; status=$?
        cp -r disk/out out; exit $status
        """
            .formatted(size, first);
    return inShell(namespace, script, flags);
  }

  /** {@code script} has the run's command line as its arguments. */
  private Cli.Result inShell(List<String> wrapper, String script, List<String> flags)
      throws IOException {
    Path log = scratch.resolve("log");
    ProcessBuilder command = Cli.inOwnProcess(log, "run", "--target", SERVER.uri(), ENDLESS, flags);
    command.command().addAll(0, List.of("sh", "-c", script, "sh"));
    command.command().addAll(0, wrapper);
    Process run = command.directory(scratch.toFile()).start();
    try {
      Cli.await(() -> !run.isAlive());
    } finally {
      run.descendants().forEach(ProcessHandle::destroyForcibly);
      run.destroyForcibly();
    }
    return new Cli.Result(run.exitValue(), Cli.read(log), scratch.resolve("out"));
  }
}
