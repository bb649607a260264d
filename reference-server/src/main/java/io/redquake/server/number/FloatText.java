package io.redquake.server.number;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A number as C spells it: decimal, hexadecimal or infinity.
 *
 * @param exponent a power of ten, or of two for a hexadecimal number
 */
record FloatText(
    boolean negative, boolean infinite, int radix, String whole, String fraction, long exponent) {
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?+(?=\\.?\\d)(\\d*+)\\.?+(\\d*+)(?:[eE]([+-]?+\\d++))?+");
  private static final Pattern HEXADECIMAL =
      Pattern.compile(
          "[+-]?+0[xX](?=\\.?\\p{XDigit})(\\p{XDigit}*+)\\.?+(\\p{XDigit}*+)(?:[pP]([+-]?+\\d++))?+");
  private static final Pattern INFINITY = Pattern.compile("(?i)[+-]?inf(?:inity)?");

  /** Further out than any number of digits can make up for. */
  private static final double EXPONENT_BOUND = 1e10;

  static @Nullable FloatText parse(byte[] bytes, int offset, int length) {
    String text = new String(bytes, offset, length, ISO_8859_1);
    boolean negative = text.startsWith("-");
    int radix = 10;
    Matcher parts = DECIMAL.matcher(text);
    if (!parts.matches()) {
      radix = 16;
      parts = HEXADECIMAL.matcher(text);
      if (!parts.matches()) {
        return INFINITY.matcher(text).matches()
            ? new FloatText(negative, true, 10, "", "", 0)
            : null;
      }
    }
    double exponent = parts.group(3) == null ? 0 : Double.parseDouble(parts.group(3));
    long bounded = (long) Math.clamp(exponent, -EXPONENT_BOUND, EXPONENT_BOUND);
    return new FloatText(negative, false, radix, parts.group(1), parts.group(2), bounded);
  }

  boolean isZero() {
    return !infinite && (whole + fraction).chars().allMatch(digit -> digit == '0');
  }

  double toDouble() {
    String digits = "0" + whole + "." + fraction;
    double magnitude =
        infinite
            ? Double.POSITIVE_INFINITY
            : Double.parseDouble(
                radix == 10 ? digits + "e" + exponent : "0x" + digits + "p" + exponent);
    return negative ? -magnitude : magnitude;
  }
}
