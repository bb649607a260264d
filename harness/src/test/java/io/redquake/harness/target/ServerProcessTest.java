package io.redquake.harness.target;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerProcessTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String PASSWORD = "se\"sa me\\é#";

  private final Path redis = Programs.onPath("redis-server");

  @Test
  void startsOnLoopbackInAFolderThatGoesWithIt() {
    Path folder;
    ProcessHandle process;
    try (Target target = start("redis-server", Map.of("requirepass", PASSWORD, "save", "7 7 8 8"));
        Session session = SocketSession.open(target.endpoint(), PATIENCE)) {
      folder = Path.of(setting(session, "dir"));
      process = ProcessHandle.of(target.pid().orElseThrow()).orElseThrow();

      assertThat(Info.of(session, "server").number("process_id")).isEqualTo(process.pid());
      assertThat(setting(session, "bind")).isEqualTo("127.0.0.1");
      assertThat(setting(session, "save")).isEqualTo("7 7 8 8");
      assertThat(setting(session, "appendonly")).isEqualTo("no");
      assertThat(setting(session, "requirepass")).isEqualTo(PASSWORD);
      assertThat(target.settings()).containsOnlyKeys("save", "enable-debug-command");
      assertThat(folder).isDirectory();
    }

    assertThat(process.isAlive()).isFalse();
    assertThat(folder).doesNotExist();
  }

  @Test
  void aServerThatDoesNotStartShowsItsLog() {
    assertThatThrownBy(() -> start("redis-server", Map.of("maxmemry", "1gb")))
        .isInstanceOf(RunException.class)
        .hasMessageContainingAll("ended with status 1", "maxmemry", "Bad directive");
  }

  @Test
  void theLogIsShownWithoutSecrets() {
    assertThatThrownBy(() -> start("redis-server", Map.of("user", "me on >sesame bad-rule")))
        .hasMessageContaining("Its log ends")
        .hasMessageNotContaining("sesame");
  }

  @Test
  void aMissingProgramIsNamed(@TempDir Path folder) {
    assertThatThrownBy(() -> start("redis-sever", Map.of()))
        .hasMessage("Cannot start redis-sever: it is not on PATH");
    assertThatThrownBy(() -> start(folder.toString(), Map.of()))
        .hasMessageContaining("no program there");
  }

  @Test
  void aPortThatIsTakenIsNotUsed(@TempDir Path folder) {
    try (RealServer other = RealServer.start(folder)) {
      assertThatThrownBy(() -> start("redis-server", Map.of("port", other.port())))
          .hasMessageContaining("cannot have port " + other.port());
    }
  }

  @Test
  void aServerBehindAScriptIsEndedToo(@TempDir Path folder) throws IOException {
    Path script = folder.resolve("my server");
    Files.writeString(script, "#!/bin/sh\n'" + redis + "' \"$@\"\nexit $?\n");
    assertThat(script.toFile().setExecutable(true)).isTrue();
    Endpoint endpoint;

    try (Target target = start(script.toString(), Map.of())) {
      endpoint = target.endpoint();
      assertThat(Readiness.of(endpoint)).isEqualTo(Readiness.State.SERVING);
    }

    assertThat(Readiness.of(endpoint)).isEqualTo(Readiness.State.UNAVAILABLE);
  }

  /** The script renames the setting, so that Redis 7 rejects it in the words of Redis 6. */
  @Test
  void aServerThatLacksTheSettingForDebugStartsWithoutIt(@TempDir Path folder) throws IOException {
    Path script = folder.resolve("older-server");
    Files.writeString(
        script,
        "#!/bin/sh\nsed -i s/enable-debug-command/\\&-unknown/ \"$1\"\nexec '"
            + redis
            + "' \"$@\"\n");
    assertThat(script.toFile().setExecutable(true)).isTrue();
    try (Target target = start(script.toString(), Map.of())) {
      assertThat(target.settings()).isEmpty();
    }
    assertThatThrownBy(() -> start(script.toString(), Map.of("enable-debug-command", "no")))
        .hasMessageContaining("Bad directive");
  }

  private static Target start(String program, Map<String, ?> config) {
    return TargetSpec.read(Settings.of(Map.of("use", "process:" + program, "config", config)))
        .start(false);
  }

  private static String setting(Session session, String name) {
    return session.call("CONFIG", "GET", name).next().next().text();
  }
}
