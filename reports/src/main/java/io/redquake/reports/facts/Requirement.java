package io.redquake.reports.facts;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A bound on one figure, such as {@code p99 < 5ms}.
 *
 * @param percentile for {@link Metric#PERCENTILE}; 100 is the maximum
 * @param limit in nanoseconds, percent, operations a second or a count, as the metric says
 */
public record Requirement(Metric metric, double percentile, Relation relation, double limit) {

  public enum Metric {
    PERCENTILE,
    MEAN,
    ERROR_PERCENT,
    ERROR_COUNT,
    THROUGHPUT,
    RECOVERY,
    LOST_WRITES
  }

  public enum Relation {
    BELOW,
    AT_MOST,
    EQUAL,
    AT_LEAST,
    ABOVE
  }

  private static final Pattern FORM =
      Pattern.compile(
          "([a-z][a-z0-9.()_-]{0,20})\\h*(<=?|>=?|==?|\u2264|\u2265)\\h*"
              + "([0-9_]{0,20}\\.?[0-9]{1,20}(?:e[+-]?[0-9]{1,2})?)\\h*(\\D{0,12})");
  private static final Pattern PERCENTILE = Pattern.compile("p\\(?([0-9]{1,7}(\\.[0-9]+)?)\\)?");
  private static final Map<String, Long> MULTIPLES = Map.of("", 1L, "k", 1_000L, "m", 1_000_000L);
  private static final Map<String, Long> NANOS =
      Map.ofEntries(
          Map.entry("ns", 1L),
          Map.entry("us", 1_000L),
          Map.entry("\u00b5s", 1_000L),
          Map.entry("\u03bcs", 1_000L),
          Map.entry("ms", 1_000_000L),
          Map.entry("s", 1_000_000_000L),
          Map.entry("sec", 1_000_000_000L),
          Map.entry("m", 60_000_000_000L),
          Map.entry("min", 60_000_000_000L),
          Map.entry("h", 3_600_000_000_000L),
          Map.entry("d", 86_400_000_000_000L));

  /** Throws an {@link IllegalArgumentException} with a message for the user. */
  static Requirement parse(String text) {
    Matcher parts = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw refusal(
          text,
          text.contains(",")
              ? "a comma is ambiguous; write 1.5 for a fraction and 1500 for a count"
              : "write a figure, a comparison and a limit, such as 'p99 < 5ms' or 'errors < 1%'");
    }
    String name = parts.group(1);
    String unit = parts.group(4);
    Metric metric = metric(text, name, unit);
    BigDecimal number = new BigDecimal(parts.group(3).replace("_", ""));
    Requirement requirement =
        new Requirement(
            metric,
            metric == Metric.PERCENTILE ? percentile(text, name) : 0,
            relation(parts.group(2)),
            limit(text, metric, number, unit));
    if (requirement.relation == Relation.BELOW && requirement.limit == 0) {
      throw refusal(text, "nothing is below 0; write '<= 0'");
    }
    return requirement;
  }

  private static Metric metric(String text, String name, String unit) {
    return switch (name) {
      case "max", "median" -> Metric.PERCENTILE;
      case "mean", "avg" -> Metric.MEAN;
      case "errors" -> unit.equals("%") ? Metric.ERROR_PERCENT : Metric.ERROR_COUNT;
      case "throughput" -> Metric.THROUGHPUT;
      case "recovery" -> Metric.RECOVERY;
      case "lost-writes", "lost_writes" -> Metric.LOST_WRITES;
      case String other when PERCENTILE.matcher(other).matches() -> Metric.PERCENTILE;
      default ->
          throw refusal(
              text,
              "'"
                  + name
                  + "' is not a percentile such as p99.9, max, mean, errors, throughput,"
                  + " recovery or lost-writes");
    };
  }

  private static double percentile(String text, String name) {
    Matcher digits = PERCENTILE.matcher(name);
    if (!digits.matches()) {
      return name.equals("max") ? 100 : 50;
    }
    // p999 and p9995 are the usual short forms of p99.9 and p99.95.
    double value = Double.parseDouble(digits.group(1).replaceFirst("^99([0-9]+)$", "99.$1"));
    if (value <= 0 || value > 100) {
      throw refusal(text, "a percentile is above 0 and at most 100");
    }
    return value;
  }

  private static Relation relation(String sign) {
    return switch (sign) {
      case "<" -> Relation.BELOW;
      case "<=", "\u2264" -> Relation.AT_MOST;
      case ">=", "\u2265" -> Relation.AT_LEAST;
      case ">" -> Relation.ABOVE;
      default -> Relation.EQUAL;
    };
  }

  private static double limit(String text, Metric metric, BigDecimal number, String unit) {
    return switch (metric) {
      case ERROR_PERCENT -> number.doubleValue();
      case PERCENTILE, MEAN, RECOVERY ->
          scaled(text, number, NANOS.get(unit), "a time needs a unit: us, ms, s or min");
      case THROUGHPUT ->
          scaled(
              text,
              number,
              MULTIPLES.get(unit.replaceFirst("\\h*(ops)?(/s)?$", "")),
              "throughput is in operations a second, such as 500 or 10k");
      case ERROR_COUNT, LOST_WRITES -> {
        String hint = "write a whole count" + (metric == Metric.ERROR_COUNT ? ", or add %" : "");
        double count = scaled(text, number, MULTIPLES.get(unit), hint);
        if (count != Math.rint(count)) {
          throw refusal(text, hint);
        }
        yield count;
      }
    };
  }

  private static double scaled(String text, BigDecimal number, @Nullable Long size, String hint) {
    if (size == null) {
      throw refusal(text, hint);
    }
    return number.multiply(BigDecimal.valueOf(size)).doubleValue();
  }

  private static IllegalArgumentException refusal(String text, String why) {
    return new IllegalArgumentException("cannot use the threshold '" + text + "': " + why);
  }

  public boolean holdsFor(double value) {
    return switch (relation) {
      case BELOW -> value < limit;
      case AT_MOST -> value <= limit;
      case EQUAL -> value == limit;
      case AT_LEAST -> value >= limit;
      case ABOVE -> value > limit;
    };
  }
}
