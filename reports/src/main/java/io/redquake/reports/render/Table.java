package io.redquake.reports.render;

import io.redquake.reports.text.Show;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Rows of text, for any of the formats to lay out. */
public record Table(String title, List<String> header, List<List<String>> rows) {
  private static final Pattern FIGURE =
      Pattern.compile("~?[0-9][0-9,.]*( ?[a-zA-Z/%]{1,3})?|not seen|" + Show.MISSING);

  public static Table of(String title, String... header) {
    return new Table(title, List.of(header), new ArrayList<>());
  }

  public void add(String... cells) {
    rows.add(List.of(cells));
  }

  /** Whether a column holds figures, which are aligned to the right. */
  public boolean numeric(int column) {
    return column > 0 && rows.stream().allMatch(row -> FIGURE.matcher(row.get(column)).matches());
  }
}
