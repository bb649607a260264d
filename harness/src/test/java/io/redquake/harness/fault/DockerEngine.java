package io.redquake.harness.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.redquake.harness.target.LogTail;
import io.redquake.harness.target.Polling;
import io.redquake.testing.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A Docker engine for one test class, on a socket and folder of its own and with no network of its
 * own. Its one image is made of this machine's {@code redis-server}, so nothing is pulled.
 */
final class DockerEngine implements AutoCloseable {
  static final String IMAGE = "redquake-test/redis:local";

  private static final Path UNPACKED =
      Path.of(System.getProperty("user.home"), ".cache/redquake/docker/usr");
  private static final String START =
      """
      echo "{\\"deprecated-key-path\\": \\"$PWD/key.json\\"}" > daemon.json
      exec dockerd --config-file daemon.json --host "$DOCKER_HOST" --pidfile "$PWD/pid" \
        --data-root "$PWD/data" --exec-root "$PWD/run" --storage-driver vfs \
        --bridge=none --iptables=false --ip-forward=false --ip-masq=false
      """;
  private static final String IMPORT =
      """
      tar -ch "$0" $(ldd "$0" | grep -o '/[^ ]*') 2>/dev/null |
        docker import --change "CMD [\\"$0\\"]" - "$1"
      """;

  private final Path folder;
  private final Process daemon;

  /** Skips the test where no engine can start. */
  DockerEngine(Path folder) throws IOException {
    this.folder = folder;
    Path redis = Programs.onPath("redis-server");
    assumeTrue(
        Files.isExecutable(UNPACKED.resolve("sbin/dockerd")),
        "no Docker engine is unpacked; .ci/install does that");
    Path log = folder.resolve("engine.log");
    daemon = shell(START).redirectOutput(log.toFile()).start();
    var _ =
        Polling.eventually(
            Rig.PATIENCE, () -> !daemon.isAlive() || LogTail.of(log, 9).contains("API listen on"));
    assumeTrue(daemon.isAlive(), () -> "a Docker engine cannot start here: " + LogTail.of(log, 2));
    assertThat(run(IMPORT, redis.toString(), IMAGE)).contains("sha256:");
  }

  /** What points a process at this engine, and at nothing that it would have to pull. */
  Map<String, String> environment() {
    return Map.of(
        "DOCKER_HOST",
        "unix://" + folder.resolve("socket"),
        "DOCKER_CONFIG",
        folder.toString(),
        "PATH",
        UNPACKED + "/bin:" + UNPACKED + "/sbin:" + System.getenv("PATH"),
        "TESTCONTAINERS_HOST_OVERRIDE",
        "127.0.0.1",
        "TESTCONTAINERS_RYUK_DISABLED",
        "true",
        "TESTCONTAINERS_CHECKS_DISABLE",
        "true");
  }

  /** The status of each container, such as {@code Up 2 seconds (Paused)}. */
  String containers() {
    return run("docker ps --all --format '{{.Status}}'");
  }

  @Override
  public void close() {
    daemon.destroy();
    daemon.onExit().join();
    // The engine leaves the host's network namespace mounted in its folder.
    var _ = run("umount run/netns/default data");
  }

  private String run(String... scriptAndArguments) {
    try {
      return new String(shell(scriptAndArguments).start().getInputStream().readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ProcessBuilder shell(String... scriptAndArguments) {
    ProcessBuilder shell = new ProcessBuilder("/bin/sh", "-c").directory(folder.toFile());
    shell.command().addAll(List.of(scriptAndArguments));
    shell.environment().keySet().removeIf(name -> name.startsWith("DOCKER_"));
    shell.environment().putAll(environment());
    return shell.redirectErrorStream(true);
  }
}
