package io.redquake.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigFileTest {
  private final Config config = new Config();
  private final Setting<Long> memory = config.memory("maxmemory", 0, 0, Long.MAX_VALUE);
  private final Setting<String> password = config.text("requirepass", "");
  private final Setting<String> save = config.text("save", "3600 1").accumulating();
  private Path file;

  @BeforeEach
  void name(@TempDir Path folder) {
    file = folder.resolve("redis.conf");
    ForeignSettings.register(config);
  }

  @Test
  void aFileFromWindowsLoadsAndOptionsOverrideIt() throws IOException {
    Files.writeString(
        file,
        "\uFEFF# comment\r\n  MAXMEMORY 1KB\r\n\r\nsave 60 5\r\nsave 10 100\r\nrequirepass \"pä ss\"\r\ndaemonize no");
    ConfigLoader.load(config, List.of(file.toString()));
    assertThat(List.of(memory.text(), save.text(), password.text()))
        .containsExactly("1024", "60 5 10 100", ConfigLoader.asBytes("pä ss"));
    ConfigLoader.load(
        config, List.of(file.toString(), "--save", "--maxmemory 2m", "--requirepass", "--odd"));
    assertThat(List.of(memory.text(), save.text(), password.text()))
        .containsExactly("2000000", "", "--odd");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "maxmemroy 1; 'maxmemroy': not a setting",
        "maxmemory lots; must be a memory value",
        "requirepass top secret; wrong number of arguments",
        "requirepass \"secret; unbalanced quotes",
        "user default on >secret; 'user': not a setting",
        "cluster-enabled yes; no cluster mode",
        "include missing.conf; no such file"
      })
  void aBadLineIsNamedWithoutItsValue(String line, String reason) throws IOException {
    Files.writeString(file, "\n" + line);
    assertThatThrownBy(() -> ConfigLoader.load(config, List.of(file.toString())))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(reason)
        .hasMessageContaining(line.startsWith("include") ? "missing.conf" : "redis.conf, line 2")
        .hasMessageNotContaining("secret");
  }

  @Test
  void aRewriteKeepsCommentsAndLoadsAgain() throws IOException {
    Files.writeString(file, "# mine\nsave 60 5\nsave 10 100\nmaxmemory 1mb\n");
    ConfigLoader.load(config, List.of(file.toString()));
    memory.set(5L);
    password.set("a \"b\"\nport 1");
    ConfigWriter.rewrite(config, file);
    assertThat(Files.readString(file))
        .startsWith("# mine\nsave 60 5 10 100\nmaxmemory 5\nrequirepass ");
    password.set("");
    ConfigLoader.load(config, List.of(file.toString()));
    assertThat(password.get()).isEqualTo("a \"b\"\nport 1");
  }
}
