package io.redquake.harness.scenario;

import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import io.redquake.workloads.settings.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Changes a value deep in a scenario. An item of a list goes by its name or its place from 0. */
final class NodePaths {
  /** For the sections that may be a single value, the key that this value stands for. */
  private static final Map<String, String> SHORTHANDS =
      Map.of(
          "target",
          "use",
          "driver",
          "use",
          "wait",
          "replicas",
          "workloads",
          "use",
          "thresholds",
          "require",
          "baseline",
          "run");

  private static final List<String> LISTS = List.of("workloads", "faults", "thresholds", "stages");

  private NodePaths() {}

  static Node with(Node root, String path, Node value) {
    List<String> steps = List.of(path.replace("]", "").split("[.\\[]", -1));
    return with(root, "", steps, value);
  }

  static Optional<Node> child(Node parent, String key) {
    return parent instanceof Node.Mapping mapping
        ? mapping.entries().entrySet().stream()
            .filter(entry -> sameKey(entry.getKey(), key))
            .map(Map.Entry::getValue)
            .findFirst()
        : Optional.empty();
  }

  /** The place of the first item of that name, or -1. */
  static int indexOf(List<Node> items, String name) {
    for (int i = 0; i < items.size(); i++) {
      Node item = items.get(i);
      Node label =
          Stream.of("name", "use", "kind")
              .flatMap(key -> child(item, key).stream())
              .findFirst()
              .orElse(item);
      if (label instanceof Node.Scalar scalar && scalar.text().equalsIgnoreCase(name)) {
        return i;
      }
    }
    return -1;
  }

  private static Node with(Node node, String name, List<String> steps, Node value) {
    if (steps.isEmpty()) {
      return value;
    }
    if (node instanceof Node.Sequence || LISTS.contains(name)) {
      return withItem(node, name, steps, value);
    }
    return withEntry(node, name, steps, value);
  }

  private static Node withItem(Node list, String name, List<String> steps, Node value) {
    List<Node> items = new ArrayList<>(list.asList());
    if (items.isEmpty() && name.equals("workloads")) {
      items.add(Node.of(value.origin(), WorkloadSpec.DEFAULT));
    }
    String step = steps.getFirst();
    int index = step.matches("[0-9]{1,6}") ? Integer.parseInt(step) : indexOf(items, step);
    if (index < 0 || index >= items.size()) {
      throw value.problem(
          "'%s' has no item '%s'; give an item's name, or its place from 0".formatted(name, step));
    }
    List<String> rest = steps.subList(1, steps.size());
    items.set(index, rest.isEmpty() ? value : withEntry(items.get(index), name, rest, value));
    return new Node.Sequence(list.origin(), items);
  }

  private static Node withEntry(Node node, String name, List<String> steps, Node value) {
    String shorthand = SHORTHANDS.get(name);
    Map<String, Node> entries =
        new LinkedHashMap<>(
            shorthand != null && node instanceof Node.Scalar && !node.isBlank()
                ? Map.of(shorthand, node)
                : node.asMap(name.isEmpty() ? "the scenario" : name));
    String step = steps.getFirst();
    String key = entries.keySet().stream().filter(k -> sameKey(k, step)).findFirst().orElse(step);
    Node old = entries.getOrDefault(key, Node.of(value.origin(), ""));
    String normalKey = Settings.normalName(key);
    entries.put(key, with(old, normalKey, steps.subList(1, steps.size()), value));
    if (name.equals("load") && (normalKey.equals("rate") || normalKey.equals("stages"))) {
      child(node, "stages")
          .filter(stages ->
              normalKey.equals("rate") && child(node, "duration").isEmpty() && !stages.isBlank())
          .ifPresent(stages -> entries.put("duration", lengthOf(stages)));
      // Each is a whole answer to "how fast?", so the one that is set replaces the other.
      entries.keySet().removeIf(k -> sameKey(k, normalKey.equals("rate") ? "stages" : "rate"));
    }
    return new Node.Mapping(node.origin(), entries);
  }

  /** A rate in the place of stages keeps the run as long as it was. */
  private static Node lengthOf(Node stages) {
    Duration total =
        stages.asList().stream()
            .flatMap(stage -> child(stage, "for").stream())
            .map(span -> Type.DURATION.read("for", span))
            .reduce(Duration.ZERO, Duration::plus);
    return Node.of(stages.origin(), Units.print(total));
  }

  private static boolean sameKey(String one, String other) {
    return Settings.normalName(one).equals(Settings.normalName(other));
  }
}
