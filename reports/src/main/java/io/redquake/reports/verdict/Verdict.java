package io.redquake.reports.verdict;

import io.redquake.reports.facts.Check;
import java.util.Locale;

/** How a run ended. Where several apply, the one declared last wins. */
public enum Verdict {
  PASS(0),
  INCONCLUSIVE(4),
  FAILED(1),
  ERROR(5),
  INCORRECT(3);

  private final int exitCode;

  Verdict(int exitCode) {
    this.exitCode = exitCode;
  }

  public static Verdict of(Check.Outcome outcome) {
    return switch (outcome) {
      case VALID -> PASS;
      case INVALID -> INCORRECT;
      case UNKNOWN -> INCONCLUSIVE;
    };
  }

  public int exitCode() {
    return exitCode;
  }

  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
