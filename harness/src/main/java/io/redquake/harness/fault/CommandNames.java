package io.redquake.harness.fault;

import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/** The {@code commands} key of a fault: a name, a list of names, or names with commas between. */
final class CommandNames {
  private CommandNames() {}

  /** In upper case; empty if the key is not given. */
  static Set<String> find(Settings settings) {
    Set<String> names = new TreeSet<>();
    for (Node item : settings.node("commands").map(Node::asList).orElse(List.of())) {
      for (String name : item.asText("commands").split(",", -1)) {
        if (!name.strip().matches("[\\w.-]{1,64}")) {
          throw item.problem(
              "'commands' takes names alone, such as [GET, SET], not '" + name + "'");
        }
        names.add(name.strip().toUpperCase(Locale.ROOT));
      }
    }
    return names;
  }

  static Set<String> require(Settings settings) {
    Set<String> names = find(settings);
    if (names.isEmpty()) {
      throw settings.missing("commands", "a list of command names, such as [GET, SET]");
    }
    return names;
  }
}
