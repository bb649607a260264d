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

  /** If MULTI failed, the commands pipelined behind it would run outside any transaction. */
  static Set<String> failable(Settings settings, Set<String> names) {
    if (names.contains("MULTI") || names.contains("DISCARD")) {
      throw settings.problem(
          "commands", "MULTI and DISCARD cannot be failed: to fail a transaction, name EXEC");
    }
    return names;
  }

  static String describe(Set<String> names, double chance) {
    return (chance < 1 ? Words.percent(chance) + " of " : "")
        + (names.isEmpty() ? "commands" : String.join(", ", names));
  }

  static Set<String> require(Settings settings) {
    Set<String> names = find(settings);
    if (names.isEmpty()) {
      throw settings.missing("commands", "a list of command names, such as [GET, SET]");
    }
    return names;
  }
}
