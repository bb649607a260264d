package io.redquake.server.persist;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Files that release 0.1.0 wrote for the commands beside them. They are never written again: a
 * later format gets a folder of its own.
 */
class ReleasedFilesTest {
  private static final Path RELEASE =
      Path.of("src/test/resources/io/redquake/server/persist/release-0.1.0");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"dump, no", "rdb-base, yes", "command-base, yes"})
  void theyStillHoldTheirData(String kind, String appendOnly) throws IOException {
    Path data = folder.resolve(kind);
    try (Stream<Path> files = Files.walk(RELEASE.resolve(kind))) {
      for (Path file : files.toList()) {
        Files.copy(file, folder.resolve(RELEASE.relativize(file)));
      }
    }
    try (EmbeddedServer server = Data.serve(data, "--appendonly " + appendOnly)) {
      assertThat(Data.read(server.port())).hasSize(17).isEqualTo(dataOfTheCommands());
    }
  }

  private Map<String, Object> dataOfTheCommands() throws IOException {
    try (EmbeddedServer server = Data.serve(folder, "");
        TestClient client = new TestClient(server.port())) {
      for (String line : Files.readAllLines(RELEASE.resolve("commands.txt"))) {
        client.sendRaw(line + "\r\n");
        assertThat(String.valueOf(client.read())).as(line).doesNotMatch("-[A-Z].*");
      }
      return Data.read(server.port());
    }
  }
}
