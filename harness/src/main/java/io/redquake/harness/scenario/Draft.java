package io.redquake.harness.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.harness.target.Secrets;
import io.redquake.workloads.BundledScenarios;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * A scenario as typed, with the changes that flags make to it. Nothing is checked until {@link
 * #read}.
 *
 * @param defaultName the scenario's name unless it gives one
 * @param folder where relative file names start from
 * @param workloadParameters put in the place of that parameter in every workload that has it
 * @param thresholds each takes the place of the scenario's on the same figure, or joins them
 */
public record Draft(
    Node root,
    String defaultName,
    Path folder,
    Map<String, Node> workloadParameters,
    List<Node> thresholds) {

  /** The defaults alone. */
  public static Draft empty() {
    return of(Node.of("the flags", Map.of()), "", Path.of(""));
  }

  /** Reads a file, or a bundled scenario if there is no file of that name. */
  public static Draft load(String fileOrName) {
    Path file = Path.of(fileOrName);
    if (Files.exists(file) && !Files.isDirectory(file)) {
      String name = file.getFileName().toString().replaceFirst("(?i)\\.(ya?ml|json)$", "");
      Path folder = Objects.requireNonNullElse(file.toAbsolutePath().getParent(), Path.of(""));
      return parse(bytesOf(file), fileOrName, name, folder);
    }
    if (!fileOrName.matches("[\\w-]+")) {
      throw new UsageException(Secrets.strip(fileOrName) + ": no such scenario file");
    }
    return bundled(fileOrName);
  }

  public static Draft bundled(String name) {
    return parse(BundledScenarios.text(name).getBytes(UTF_8), name, name, Path.of(""));
  }

  /** Applies {@code PATH=VALUE}; a value that begins with a bracket or a brace is YAML. */
  public Draft set(String origin, String assignment) {
    String[] sides = assignment.split("=", 2);
    if (sides.length < 2 || sides[0].isBlank()) {
      throw new UsageException(origin + ": expected PATH=VALUE, such as load.rate=5000");
    }
    String where = origin + " " + sides[0];
    boolean isYaml = sides[1].startsWith("[") || sides[1].startsWith("{");
    return with(
        sides[0],
        isYaml ? Yaml.read(sides[1].getBytes(UTF_8), _ -> where) : Node.of(where, sides[1]));
  }

  /** Sets the value at a path such as {@code load.rate} or {@code workloads.cache.keys}. */
  public Draft with(String path, Node value) {
    return changed(tree -> NodePaths.with(tree, path, value));
  }

  /** Sets a top-level value, unless the scenario has one. */
  public Draft withDefault(String key, Node value) {
    return NodePaths.child(root, key).isPresent() ? this : with(key, value);
  }

  /** Runs these workloads alone, with the parameters that the scenario has for them. */
  public Draft withWorkloads(String origin, List<String> names) {
    List<Node> given = NodePaths.child(root, "workloads").map(Node::asList).orElse(List.of());
    List<Node> chosen = new ArrayList<>();
    for (String name : names) {
      int index = NodePaths.indexOf(given, name);
      chosen.add(index < 0 ? Node.of(origin, name) : given.get(index));
    }
    return with("workloads", new Node.Sequence(origin, chosen));
  }

  public Draft withWorkloadParameter(String name, Node value) {
    Map<String, Node> parameters = new HashMap<>(workloadParameters);
    parameters.put(name, value);
    return new Draft(root, defaultName, folder, parameters, thresholds);
  }

  public Draft withThresholds(List<Node> more) {
    List<Node> all = new ArrayList<>(thresholds);
    all.addAll(more);
    return new Draft(root, defaultName, folder, workloadParameters, all);
  }

  /** Checks everything that can be checked without a server. */
  public Scenario read() {
    return ScenarioReader.read(this, new Settings("the scenario", root, folder));
  }

  private Draft changed(UnaryOperator<Node> change) {
    return new Draft(change.apply(root), defaultName, folder, workloadParameters, thresholds);
  }

  static Draft parse(byte[] text, String label, String name, Path folder) {
    Node root = Yaml.read(text, line -> label + ":" + line);
    if (root.isBlank()) {
      throw root.problem("the scenario is empty");
    }
    return of(root, name, folder);
  }

  private static Draft of(Node root, String name, Path folder) {
    return new Draft(root, name, folder, Map.of(), List.of());
  }

  private static byte[] bytesOf(Path file) {
    try (InputStream input = Files.newInputStream(file)) {
      byte[] bytes = input.readNBytes(Yaml.MAX_BYTES + 1);
      if (bytes.length > Yaml.MAX_BYTES) {
        throw new UsageException(file + ": a scenario may be 2 MB at most");
      }
      return bytes;
    } catch (IOException e) {
      throw new UsageException(file + ": cannot be read (" + e.getClass().getSimpleName() + ")");
    }
  }
}
