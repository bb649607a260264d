package io.redquake.server.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.Server;
import io.redquake.server.TestClient;
import io.redquake.server.WithServer;
import io.redquake.server.dispatch.Command;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandTableTest extends WithServer {
  private static final String INTRODUCTION =
      """
      # Commands of the reference server

      This page is generated from the command table. To bring it up to date:
      `mvn -pl reference-server -am test -Dtest=CommandTableTest -Dsurefire.failIfNoSpecifiedTests=false -Dredquake.regenerate`.

      Any other command gets `ERR unknown command`. [The reference server](reference-server.md) says where
      behaviour differs from Redis 7.2. Arity counts the name, and a negative one is a minimum. Keys are the first
      position, the last (negative from the end) and the step.
      """;

  @Test
  void thePageIsUpToDate() throws IOException {
    Path page = Programs.projectRoot().resolve("docs/commands.md");
    String current = server.inspect(CommandTableTest::render);
    if (System.getProperty("redquake.regenerate") != null) {
      Files.writeString(page, current);
    }
    assertThat(page).as("the command at the top of the page regenerates it").hasContent(current);
  }

  @Test
  void arityFlagsAndKeysAreThoseOfRedis(@TempDir Path folder) {
    try (RealServer real = RealServer.start(Programs.redis72("redis-server"), folder);
        TestClient redis = new TestClient(real.port())) {
      List<?> names = (List<?>) run("COMMAND LIST");
      List<String> differences = new ArrayList<>();
      for (Object name : names) {
        if (!describe(client, name).equals(describe(redis, name))) {
          differences.add(describe(client, name) + " for " + describe(redis, name));
        }
      }
      assertThat(names).hasSizeGreaterThan(200);
      assertThat(differences).isEmpty();
    }
  }

  @Test
  void keysAreFoundAmongArguments() {
    assertThat(run("COMMAND GETKEYS MSET a 1 b 2")).isEqualTo(List.of("a", "b"));
    assertThat(run("COMMAND GETKEYS ZUNIONSTORE to 2 a b WEIGHTS 1 2"))
        .isEqualTo(List.of("to", "a", "b"));
    assertThat(run("COMMAND GETKEYS EVAL x 0")).isEqualTo(List.of());
    assertThat(client.run("COMMAND GETKEYS PING"))
        .isEqualTo("-ERR The command has no key arguments");
  }

  @Test
  void namesMatchInAnyCaseButInNoOtherSpelling() {
    restart("--rename-command", "ECHO", "echo_1");
    assertThat(List.of(run("pInG"), run("ECHO_1 a"), run("zRangeByScore k 0 1")))
        .containsExactly("PONG", "a", List.of());
    for (String name :
        List.of("", "pin", "ping\0", "ping ", "flushallx", "echo", "echo\1771", "echo_\021")) {
      assertThat(client.call(name).toString()).startsWith("-ERR unknown command");
    }
  }

  private static List<?> describe(TestClient connection, Object name) {
    Object row = ((List<?>) connection.call("COMMAND", "INFO", name)).getFirst();
    return row == null ? List.of() : ((List<?>) row).subList(0, 6);
  }

  private static String render(Server parts) {
    Map<String, StringBuilder> families = new TreeMap<>();
    for (Command command : parts.commands().allWithSubcommands()) {
      if (command.name().endsWith("|help") || (command.hasSubcommands() && command.arity() == -2)) {
        continue;
      }
      String keys =
          command.firstKey() == 0
              ? ""
              : command.firstKey() + ", " + command.lastKey() + ", " + command.keyStep();
      String name = command.name().replace('|', ' ').toUpperCase(Locale.ROOT);
      families
          .computeIfAbsent(
              command.family(),
              family ->
                  new StringBuilder(
                      "\n## "
                          + family
                          + "\n\n| Command | Arity | Keys | Flags |\n| --- | --- | --- | --- |\n"))
          .append(
              "| `"
                  + name
                  + "` | "
                  + command.arity()
                  + " | "
                  + keys
                  + " | "
                  + String.join(" ", command.flagNames())
                  + " |\n");
    }
    return INTRODUCTION + String.join("", families.values());
  }
}
