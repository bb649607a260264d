package io.redquake.reports.render;

import io.redquake.reports.text.Show;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The summary for a terminal or a CI log. The verdict comes last, where the eye lands. */
public final class ConsoleText {
  private static final int MOST_ROWS = 24;

  private ConsoleText() {}

  public static String of(Summary summary, Path report) {
    List<String> lines = new ArrayList<>();
    lines.add(summary.name() + " on " + summary.subject() + ": " + summary.load());
    if (!summary.tiles().isEmpty()) {
      lines.add("");
    }
    int labelWidth = summary.tiles().stream().mapToInt(t -> t.label().length()).max().orElse(0);
    for (Summary.Tile tile : summary.tiles()) {
      String note = tile.note().isEmpty() ? "" : " (" + tile.note() + ")";
      lines.add("  " + padded(tile.label(), labelWidth, false) + "  " + tile.value() + note);
    }
    summary.tables().forEach(table -> add(table, lines));
    lines.add("");
    summary.judgement().remarks().forEach(remark -> lines.add("Note: " + remark));
    String lead = summary.verdictInCapitals() + ": ";
    for (String reason : summary.reasons()) {
      lines.add(lead + reason);
      lead = " ".repeat(lead.length());
    }
    lines.add("Report: " + report);
    return String.join(System.lineSeparator(), lines.stream().map(Show::plain).toList());
  }

  /** A table's header and rows, in aligned columns. */
  public static List<String> layOut(Table table) {
    List<List<String>> rows = new ArrayList<>(table.rows());
    rows.addFirst(table.header());
    List<StringBuilder> texts = rows.stream().map(row -> new StringBuilder()).toList();
    for (int column = 0; column < table.header().size(); column++) {
      int index = column;
      int width = rows.stream().mapToInt(row -> row.get(index).length()).max().orElse(0);
      boolean numeric = table.numeric(column);
      for (int row = 0; row < rows.size(); row++) {
        texts.get(row).append("  ").append(padded(rows.get(row).get(column), width, numeric));
      }
    }
    return texts.stream().map(text -> text.toString().stripTrailing()).toList();
  }

  private static void add(Table table, List<String> lines) {
    List<List<String>> rows = table.rows().stream().limit(MOST_ROWS).toList();
    lines.add("");
    lines.add(table.title());
    lines.addAll(layOut(new Table(table.title(), table.header(), rows)));
    if (table.rows().size() > MOST_ROWS) {
      lines.add("  and " + (table.rows().size() - MOST_ROWS) + " more in the report");
    }
  }

  private static String padded(String text, int width, boolean toTheRight) {
    String padding = " ".repeat(width - text.length());
    return toTheRight ? padding + text : text + padding;
  }
}
