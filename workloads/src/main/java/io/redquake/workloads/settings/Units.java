package io.redquake.workloads.settings;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers with units, as people type them. Bad text is an {@link IllegalArgumentException}. */
public final class Units {
  private static final Pattern QUANTITY =
      Pattern.compile("\\+?([0-9_]{0,30}\\.?[0-9]{1,30}(?:e[+-]?[0-9]{1,2})?)\\h*(\\D{0,12})");
  private static final Pattern HAS_COMMA = Pattern.compile("[0-9],[0-9]");
  private static final Map<String, Long> MULTIPLES = Map.of("", 1L, "k", 1_000L, "m", 1_000_000L);
  // As in redis.conf: k is 1,000 and kb is 1,024.
  private static final Map<String, Long> BYTES =
      Map.ofEntries(
          Map.entry("", 1L),
          Map.entry("b", 1L),
          Map.entry("k", 1_000L),
          Map.entry("m", 1_000_000L),
          Map.entry("g", 1_000_000_000L),
          Map.entry("kb", 1L << 10),
          Map.entry("mb", 1L << 20),
          Map.entry("gb", 1L << 30),
          Map.entry("kib", 1L << 10),
          Map.entry("mib", 1L << 20),
          Map.entry("gib", 1L << 30));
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

  private Units() {}

  /** Such as {@code 10_000}, {@code 10k} or {@code 1.5M}. */
  public static BigDecimal number(String text) {
    return quantity(text, MULTIPLES);
  }

  public static long bytes(String text) {
    return quantity(text, BYTES).setScale(0, RoundingMode.HALF_UP).longValueExact();
  }

  /** Such as {@code 0.1} or {@code 10%}. */
  public static double share(String text) {
    return quantity(text, Map.of("", 100L, "%", 1L)).movePointLeft(2).doubleValue();
  }

  /** Needs a unit, unless it is 0. */
  public static Duration duration(String text) {
    if (text.strip().equals("0")) {
      return Duration.ZERO;
    }
    return Duration.ofNanos(
        quantity(text, NANOS).setScale(0, RoundingMode.HALF_UP).longValueExact());
  }

  /** Writes a duration in the largest unit that keeps it whole. */
  public static String print(Duration duration) {
    long nanos = duration.toNanos();
    for (String unit : nanos == 0 ? new String[] {"s"} : "d h m s ms us".split(" ", -1)) {
      long size = NANOS.getOrDefault(unit, 1L);
      if (nanos % size == 0) {
        return nanos / size + unit;
      }
    }
    return nanos + "ns";
  }

  private static BigDecimal quantity(String text, Map<String, Long> units) {
    if (HAS_COMMA.matcher(text).find()) {
      throw new Type.Explained(
          "the comma in '" + text + "' is ambiguous; write 1.5 for a fraction, 1500 for a count");
    }
    Matcher parts = QUANTITY.matcher(text.strip().toLowerCase(Locale.ROOT));
    Long size = parts.matches() ? units.get(parts.group(2)) : null;
    if (size == null) {
      throw new IllegalArgumentException();
    }
    return new BigDecimal(parts.group(1).replace("_", "")).multiply(BigDecimal.valueOf(size));
  }
}
