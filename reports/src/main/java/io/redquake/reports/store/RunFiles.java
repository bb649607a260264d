package io.redquake.reports.store;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;

/** The names and encodings of a run directory's files. */
public final class RunFiles {
  public static final int FORMAT = 1;

  public static final String EVENTS = "events.jsonl";
  public static final String HISTOGRAMS = "latency.hlog";
  public static final String SCENARIO = "scenario.yaml";
  public static final String BASELINE = "baseline.json";
  public static final String COMPARISON = "comparison.json";
  public static final String CAPACITY = "capacity.json";
  public static final String DIFF = "diff.json";
  public static final String RESULT = "result.json";
  public static final String REPORT = "report.html";
  public static final String JUNIT = "junit.xml";
  public static final String SUMMARY = "summary.md";

  // Tags in the histogram log. The first two end in the operation's place in the plan.
  static final String LATENCY_TAG = "latency.";
  static final String SERVICE_TAG = "service.";
  static final String LAG_TAG = "lag";

  public static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .disable(DeserializationFeature.FAIL_ON_INVALID_SUBTYPE)
          .changeDefaultVisibility(
              all -> all.withVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE))
          .changeDefaultPropertyInclusion(all -> all.withValueInclusion(JsonInclude.Include.ALWAYS))
          .build();

  private RunFiles() {}

  /** Throws an {@link IllegalArgumentException} if the file is damaged or of a later format. */
  public static <T> T read(Path file, Class<T> type) throws IOException {
    try {
      JsonNode content = JSON.readTree(Files.readAllBytes(file));
      checkFormat(file, content);
      return JSON.treeToValue(content, type);
    } catch (JacksonException e) {
      throw new IllegalArgumentException(file + " is damaged", e);
    }
  }

  public static void write(Path file, Object content) throws IOException {
    write(file, JSON.writerWithDefaultPrettyPrinter().writeValueAsString(content) + "\n");
  }

  /** Unlike {@link Files#writeString}, this accepts a key that was cut inside a character. */
  public static void write(Path file, String text) throws IOException {
    try {
      Files.write(file, text.getBytes(StandardCharsets.UTF_8));
    } catch (FileSystemException namesTheFile) {
      throw namesTheFile;
    } catch (IOException e) {
      throw new IOException(file + ": " + e.getMessage(), e);
    }
  }

  /** Whether a run, a comparison or a search for capacity was begun in the folder. */
  public static boolean isTaken(Path directory) {
    return Stream.of(EVENTS, COMPARISON, CAPACITY, DIFF, RESULT)
        .anyMatch(name -> Files.exists(directory.resolve(name)));
  }

  static void checkFormat(Path file, JsonNode content) {
    int format = content.path("format").asInt(0);
    if (format > FORMAT) {
      throw new IllegalArgumentException(
          file + " has format " + format + ", which needs a newer Redquake");
    }
  }
}
