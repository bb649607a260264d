package io.redquake.reports.render;

import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Verdict;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** {@code summary.md}, for a pull request's comment or a job's summary. */
public final class Markdown {
  private static final int MOST_ROWS = 30;
  private static final int LONGEST_TEXT = 400;

  // Markup, and what would begin a link, a list or an emoji.
  private static final Pattern MARKUP =
      Pattern.compile(
          "[\\\\`*_\\[\\]<>|~&#$@]|:(?=\\S)|(?<=(?i:www))\\.|^[-+=]|(?<=^\\d{1,9})[.)](?= )");

  private final StringBuilder text = new StringBuilder();

  private Markdown() {}

  public static String of(Summary summary, List<Table> details) {
    Markdown page = new Markdown();
    Verdict verdict = summary.judgement().verdict();
    page.paragraph(
        "## %s %s: %s on %s"
            .formatted(
                mark(verdict),
                summary.verdictInCapitals(),
                escaped(summary.name()),
                escaped(summary.subject())));
    summary.reasons().forEach(reason -> page.paragraph(escaped(reason)));
    page.paragraph(escaped("Load: " + summary.load() + "."));
    page.table(
        new Table(
            "",
            summary.tiles().stream().map(Summary.Tile::label).toList(),
            List.of(summary.tiles().stream().map(Summary.Tile::value).toList())));
    for (Table table : summary.tables()) {
      page.paragraph("#### " + escaped(table.title()));
      page.table(table);
    }
    summary.judgement().remarks().forEach(remark -> page.paragraph("> " + escaped(remark)));
    for (Table table : details) {
      if (!table.rows().isEmpty()) {
        page.paragraph("<details><summary>" + table.title() + "</summary>");
        page.table(table);
        page.paragraph("</details>");
      }
    }
    page.paragraph("To repeat it:");
    return page.text + "    " + Show.plain(summary.command()) + "\n";
  }

  private static String mark(Verdict verdict) {
    return switch (verdict) {
      case PASS -> "✅";
      case INCONCLUSIVE -> "❔";
      case FAILED, ERROR, INCORRECT -> "❌";
    };
  }

  private void paragraph(String markdown) {
    text.append(markdown).append("\n\n");
  }

  private void table(Table table) {
    if (table.header().isEmpty()) {
      return;
    }
    row(table.header());
    text.append(
        IntStream.range(0, table.header().size())
            .mapToObj(column -> table.numeric(column) ? "--:" : "---")
            .collect(Collectors.joining(" | ", "| ", " |\n")));
    table.rows().stream().limit(MOST_ROWS).forEach(this::row);
    text.append('\n');
    if (table.rows().size() > MOST_ROWS) {
      paragraph("The report has " + (table.rows().size() - MOST_ROWS) + " more rows.");
    }
  }

  private void row(List<String> cells) {
    text.append(
        cells.stream().map(Markdown::escaped).collect(Collectors.joining(" | ", "| ", " |\n")));
  }

  private static String escaped(String text) {
    String cut = text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "..." : text;
    // GitHub finds mentions and references after it has rendered, so a word joiner must part them.
    return MARKUP
        .matcher(Show.plain(cut).strip())
        .replaceAll("\\\\$0")
        .replace("\\@", "\\@&#8288;")
        .replace("\\#", "\\#&#8288;");
  }
}
