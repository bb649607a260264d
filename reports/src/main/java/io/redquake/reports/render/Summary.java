package io.redquake.reports.render;

import io.redquake.reports.verdict.Judgement;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What a reader sees first, of a run, a comparison or a search for capacity, in every format.
 *
 * @param subject what it ran against
 * @param load one line about the work
 * @param seconds how long was measured
 */
public record Summary(
    String name,
    String subject,
    String load,
    Judgement judgement,
    List<Tile> tiles,
    List<Table> tables,
    String command,
    long startEpochMillis,
    double seconds) {

  private static final int MOST_REASONS = 5;
  private static final int FIRST_SCREEN_CHARACTERS = 560;

  /** One of the few numbers that matter. */
  public record Tile(String label, String value, String note) {}

  public String verdictInCapitals() {
    return judgement.verdict().word().toUpperCase(Locale.ROOT);
  }

  /** The gravest reasons, and how many more there are. */
  public List<String> reasons() {
    List<String> all = judgement.reasons();
    if (all.size() <= MOST_REASONS + 1) {
      return all;
    }
    String more = "The report lists " + (all.size() - MOST_REASONS) + " more findings.";
    return Stream.concat(all.stream().limit(MOST_REASONS), Stream.of(more)).toList();
  }

  /** How many of the reasons leave room for the figures on a page's first screen. */
  public int reasonsThatFit() {
    int count = 0;
    int characters = 0;
    for (String reason : judgement.reasons()) {
      characters += Math.max(reason.length(), FIRST_SCREEN_CHARACTERS / MOST_REASONS);
      if (count > 0 && characters > FIRST_SCREEN_CHARACTERS) {
        break;
      }
      count++;
    }
    return count;
  }

  /** Those that have rows. */
  @Override
  public List<Table> tables() {
    return tables.stream().filter(table -> !table.rows().isEmpty()).toList();
  }
}
