package io.redquake.reports.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.redquake.reports.SimulatedRun;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * The fixture is a real run on Redis as format 1 stored it, less the host's names. Every later
 * version must open it and get the same figures: mend the reader, never the fixture.
 */
class FormatOneTest {
  private static final List<String> FIGURES =
      List.of(
          "/verdict",
          "/operations",
          "/throughput",
          "/latencyMicros",
          "/serviceMicros",
          "/generator",
          "/server",
          "/checks",
          "/lostWrites",
          "/faults",
          "/periods",
          "/byOperation",
          "/errors",
          "/comparisons");

  @TempDir Path directory;

  private static InputStream fixture(String name) {
    return FormatOneTest.class.getResourceAsStream("/format-1/" + name);
  }

  @Test
  void givesTheFiguresThatItGaveWhenItWasMade() throws IOException {
    for (String name :
        List.of(RunFiles.EVENTS, RunFiles.HISTOGRAMS, RunFiles.SCENARIO, RunFiles.BASELINE)) {
      try (InputStream file = fixture(name)) {
        Files.copy(file, directory.resolve(name));
      }
    }

    JsonNode rebuilt = SimulatedRun.build(directory);

    try (InputStream file = fixture(RunFiles.RESULT)) {
      JsonNode kept = RunFiles.JSON.readTree(file);
      FIGURES.forEach(path -> assertKept(path, kept.requiredAt(path), rebuilt));
    }
  }

  /** Later versions may add fields. */
  private static void assertKept(String path, JsonNode kept, JsonNode rebuilt) {
    if (kept.isObject()) {
      kept.forEachEntry((name, value) -> assertKept(path + "/" + name, value, rebuilt));
    } else if (kept.isArray()) {
      assertThat(rebuilt.at(path)).as(path).hasSize(kept.size());
      for (int i = 0; i < kept.size(); i++) {
        assertKept(path + "/" + i, kept.get(i), rebuilt);
      }
    } else if (kept.isNumber()) {
      // Logarithms may differ in their last digit from one processor to another.
      assertThat(rebuilt.requiredAt(path).asDouble())
          .as(path)
          .isCloseTo(kept.asDouble(), withinPercentage(1e-9));
    } else {
      assertThat(rebuilt.at(path)).as(path).isEqualTo(kept);
    }
  }
}
