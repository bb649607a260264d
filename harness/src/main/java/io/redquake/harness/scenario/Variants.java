package io.redquake.harness.scenario;

import io.redquake.harness.target.Secrets;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A scenario's {@code compare}: the sides that it brings to a comparison. A run ignores it. */
public record Variants(Optional<Integer> rounds, List<Changes> sides) {
  static final String KEY = "compare";

  /** A named set of values, by their paths. */
  public record Changes(String name, Map<String, Node> values) {
    public Draft applyTo(Draft draft) {
      Draft changed = draft.with(KEY, Node.of(name, Map.of()));
      for (Map.Entry<String, Node> value : values.entrySet()) {
        changed = changed.with(value.getKey(), value.getValue());
      }
      return changed;
    }
  }

  public static Variants of(Draft draft) {
    Node section = NodePaths.child(draft.root(), KEY).orElse(Node.of("the scenario", Map.of()));
    return new Settings(KEY, section, draft.folder()).readWhole(Variants::read);
  }

  static Variants read(Settings compare) {
    return new Variants(
        compare.find("rounds", Type.integer(1, 1_000)),
        compare.sections("variants", "name", Variants::changes));
  }

  private static Changes changes(Settings variant) {
    Map<String, Node> values = variant.node("set").map(node -> node.asMap("set")).orElse(Map.of());
    values.forEach((path, value) -> {
      // A run's directory keeps this section as it is written.
      String text = path + "=" + value.plain();
      boolean isSecret = text.matches("(?is).*(pass|auth).*") || !Secrets.strip(text).equals(text);
      if (path.matches("(?i)target(\\.use)?") || (path.matches("(?i)target.*") && isSecret)) {
        throw value.problem(
            "a variant cannot set a target or its password; give each side a --target");
      }
    });
    return new Changes(variant.require("name", Type.TEXT), values);
  }
}
