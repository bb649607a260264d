package io.redquake.junit;

import io.redquake.reports.store.RunFiles;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * A run that came to a verdict.
 *
 * @param folder its run directory
 * @param output what the command line would have printed
 */
public record RunResult(Path folder, String output) {

  /** {@code pass}, {@code failed}, {@code incorrect}, {@code inconclusive} or {@code error}. */
  public String verdict() {
    return json().get("verdict").asString();
  }

  /** Why it has that verdict, in sentences. */
  public List<String> reasons() {
    return json().get("reasons").valueStream().map(JsonNode::asString).toList();
  }

  /** The number in {@code result.json} at a pointer such as {@code /latencyMicros/p99}. */
  public double number(String pointer) {
    JsonNode value = json().at(pointer);
    if (!value.isNumber()) {
      throw new IllegalArgumentException("The run has no measured number at " + pointer);
    }
    return value.asDouble();
  }

  public Path report() {
    return folder.resolve(RunFiles.REPORT);
  }

  private JsonNode json() {
    return RunFiles.JSON.readTree(folder.resolve(RunFiles.RESULT));
  }
}
