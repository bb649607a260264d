package io.redquake.reports.facts;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A requirement, the operations it covers and the period it covers.
 *
 * @param require the text of a {@link Requirement}
 * @param of a workload or {@code workload.operation}; null for all operations
 */
public record Threshold(String require, @Nullable String of, Period during) {

  public enum Period {
    ALL,
    STEADY,
    FAULTS
  }

  /** Reads one line, such as {@code p99 < 5ms} or {@code p99 < 5ms of cache during steady}. */
  public static Threshold parse(String text) {
    return parse(text, null, null);
  }

  /**
   * Reads a threshold whose scope may be given apart from its text.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static Threshold parse(String text, @Nullable String of, @Nullable String during) {
    String[] clauses = text.strip().split("(?i)\\h(?=(of|during)\\h)", -1);
    for (int i = 1; i < clauses.length; i++) {
      String[] words = clauses[i].strip().split("\\h+", 2);
      boolean namesOperations = words[0].equalsIgnoreCase("of");
      if (words.length < 2 || (namesOperations ? of : during) != null) {
        throw new IllegalArgumentException(
            "'" + text + "' needs exactly one value for '" + words[0] + "'");
      }
      if (namesOperations) {
        of = words[1];
      } else {
        during = words[1];
      }
    }
    Threshold threshold = new Threshold(clauses[0].strip(), of, period(during));
    Requirement.Metric metric = threshold.requirement().metric();
    if (metric == Requirement.Metric.RECOVERY && of != null) {
      throw new IllegalArgumentException("recovery is of the whole load; remove 'of'");
    }
    if ((metric == Requirement.Metric.RECOVERY || metric == Requirement.Metric.LOST_WRITES)
        && threshold.during == Period.STEADY) {
      throw new IllegalArgumentException(
          "'" + threshold.require + "' cannot be limited to steady periods; remove 'during'");
    }
    return threshold;
  }

  private static Period period(@Nullable String during) {
    return switch (during == null ? "all" : during.strip().toLowerCase(Locale.ROOT)) {
      case "all" -> Period.ALL;
      case "steady" -> Period.STEADY;
      case "faults" -> Period.FAULTS;
      default ->
          throw new IllegalArgumentException(
              "'during' is all, steady or faults, not '" + during + "'");
    };
  }

  public Requirement requirement() {
    return Requirement.parse(require);
  }

  public boolean covers(Plan.Operation operation) {
    return of == null || operation.isNamedBy(of);
  }

  /** Throws an {@link IllegalArgumentException} if {@code of} names none of the operations. */
  public void checkAgainst(List<Plan.Operation> operations) {
    if (operations.stream().noneMatch(this::covers)) {
      List<String> names = operations.stream().map(Plan.Operation::fullName).toList();
      throw new IllegalArgumentException(
          "no workload or operation is named '" + of + "'; there are " + String.join(", ", names));
    }
  }

  /** The one-line form that {@link #parse(String)} reads. */
  public String text() {
    return require
        + (of == null ? "" : " of " + of)
        + (during == Period.ALL ? "" : " during " + during.name().toLowerCase(Locale.ROOT));
  }
}
