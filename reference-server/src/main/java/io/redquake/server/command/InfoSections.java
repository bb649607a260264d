package io.redquake.server.command;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** The text of INFO. Any feature may add fields to any section. */
public final class InfoSections {
  /** Collects the lines of a section. */
  public static final class Fields {
    private final StringBuilder text = new StringBuilder();

    /** A boolean is written as 1 or 0. */
    public Fields add(String name, Object value) {
      Object shown = value instanceof Boolean flag ? (flag ? "1" : "0") : value;
      text.append(name).append(':').append(shown).append("\r\n");
      return this;
    }
  }

  private static final List<String> TITLES =
      List.of(
          "Server",
          "Clients",
          "Memory",
          "Persistence",
          "Stats",
          "Replication",
          "CPU",
          "Modules",
          "Commandstats",
          "Errorstats",
          "Cluster",
          "Keyspace");

  private final Map<String, List<Consumer<Fields>>> writers = new LinkedHashMap<>();

  public InfoSections() {
    TITLES.forEach(title -> writers.put(title, new ArrayList<>()));
  }

  /** {@code title} is spelt as in the reply: "Persistence". A new one goes last. */
  public void add(String title, Consumer<Fields> writer) {
    writers.computeIfAbsent(title, _ -> new ArrayList<>()).add(writer);
  }

  /** The names are the arguments of INFO, in lower case. */
  String render(Set<String> names) {
    boolean all = names.contains("all") || names.contains("everything");
    boolean defaults = names.isEmpty() || names.contains("default");
    Fields fields = new Fields();
    writers.forEach((title, section) -> {
      if (all
          || names.contains(title.toLowerCase(Locale.ROOT))
          || (defaults && !title.equals("Commandstats"))) {
        fields.text.append(fields.text.isEmpty() ? "# " : "\r\n# ").append(title + "\r\n");
        section.forEach(writer -> writer.accept(fields));
      }
    });
    return fields.text.toString();
  }
}
