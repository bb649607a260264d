package io.redquake.reports.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Figures as every report prints them. What was not measured is a dash. */
public final class Show {
  public static final String MISSING = "-";

  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}\\u202a-\\u202e\\u2066-\\u2069\\ufffe\\uffff]");
  private static final List<String> BYTE_UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB");

  private Show() {}

  public static String nanos(@Nullable Number nanos) {
    if (nanos == null) {
      return MISSING;
    }
    double millis = nanos.doubleValue() / 1e6;
    if (millis >= 999.5) {
      return significant(millis / 1000, 3) + " s";
    }
    return significant(millis, millis < 0.1 ? 2 : 3) + " ms";
  }

  public static String millis(@Nullable Number millis) {
    return millis == null ? MISSING : nanos(millis.doubleValue() * 1e6);
  }

  /** A moment on the run's clock. */
  public static String at(long millis) {
    return String.format(Locale.ROOT, "%,.1f s", millis / 1000.0);
  }

  public static String count(@Nullable Number count) {
    return count == null ? MISSING : String.format(Locale.ROOT, "%,d", count.longValue());
  }

  /** Such as {@code 1 check} or {@code 1,200 checks}. */
  public static String count(long count, String noun) {
    return count(count) + " " + noun + (count == 1 ? "" : "s");
  }

  /** Whole from 100 up, three digits below. */
  public static String number(@Nullable Double value) {
    if (value == null || !Double.isFinite(value)) {
      return MISSING;
    }
    return Math.abs(value) >= 100 ? count(Math.round(value)) : significant(value, 3);
  }

  public static String rate(@Nullable Double perSecond) {
    return perSecond == null ? MISSING : number(perSecond) + "/s";
  }

  public static String percent(@Nullable Double share) {
    return share == null ? MISSING : number(share * 100) + "%";
  }

  public static String bytes(@Nullable Number bytes) {
    if (bytes == null) {
      return MISSING;
    }
    double value = bytes.doubleValue();
    int unit = 0;
    for (; value >= 1024 && unit < BYTE_UNITS.size() - 1; unit++) {
      value /= 1024;
    }
    return number(value) + " " + BYTE_UNITS.get(unit);
  }

  /** Such as {@code p99.9}; the 100th is {@code max}. */
  public static String percentile(double percentile) {
    return percentile == 100 ? "max" : "p" + significant(percentile, 10);
  }

  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Ends the text with a full stop. Its first letter stays, since it may be part of a name. */
  public static String sentence(String text) {
    String stripped = text.strip();
    return stripped.endsWith(".") || stripped.endsWith("?") ? stripped : stripped + ".";
  }

  /** One line that cannot steer a terminal or break an XML file, whatever a key or reply holds. */
  public static String plain(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(found -> {
          int code = found.group().charAt(0);
          String escape = code == '\n' ? " " : code < 256 ? "\\x%02x" : "\\u%04x";
          return Matcher.quoteReplacement(String.format(Locale.ROOT, escape, code));
        });
  }

  private static String significant(double value, int digits) {
    return BigDecimal.valueOf(value)
        .round(new MathContext(digits))
        .stripTrailingZeros()
        .toPlainString();
  }
}
