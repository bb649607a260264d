package io.redquake.server.number;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.resp.Decimals;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Locale;

/** Doubles as Redis 7.2 reads and writes them. */
public final class Doubles {
  /** The most bytes that {@link #write} uses. */
  public static final int MAX_LENGTH = 32;

  /** Integers with more digits may not be exact in a double. */
  private static final int EXACT_DIGITS = 15;

  private static final double[] POWERS_OF_TEN = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
  };
  private static final double LARGEST_PLAIN_INTEGER = 0x1p62;

  private Doubles() {}

  /** Reads a score or weight. Returns NaN for anything else, or a number out of range. */
  public static double parse(byte[] bytes, int offset, int length) {
    double plain = parsePlain(bytes, offset, length);
    if (!Double.isNaN(plain)) {
      return plain;
    }
    FloatText text = FloatText.parse(bytes, offset, length);
    if (text == null) {
      return Double.NaN;
    }
    double value = text.toDouble();
    boolean outOfRange = Double.isInfinite(value) ? !text.infinite() : value == 0 && !text.isZero();
    return outOfRange ? Double.NaN : value;
  }

  /**
   * Reads as C's {@code strtod} reads a string: blanks may lead, a NUL ends it, no text is 0, and a
   * number out of range becomes infinity or zero. Returns NaN for anything else.
   */
  public static double parseLeniently(byte[] bytes, int offset, int length) {
    int end = offset;
    while (end < offset + length && bytes[end] != 0) {
      end++;
    }
    if (end == offset) {
      return 0;
    }
    int start = offset;
    while (start < end && (bytes[start] == ' ' || (bytes[start] >= '\t' && bytes[start] <= '\r'))) {
      start++;
    }
    double plain = parsePlain(bytes, start, end - start);
    if (!Double.isNaN(plain)) {
      return plain;
    }
    FloatText text = FloatText.parse(bytes, start, end - start);
    return text == null ? Double.NaN : text.toDouble();
  }

  /** As {@link #parseLeniently}, but NaN where {@code strtod} reports a range error. */
  public static double parseInRange(byte[] bytes, int offset, int length) {
    double value = parseLeniently(bytes, offset, length);
    if (Math.abs(value) >= Double.MIN_NORMAL && Double.isFinite(value)) {
      return value;
    }
    String text = new String(bytes, offset, length, ISO_8859_1).split("\0", 2)[0].strip();
    double exact = text.isEmpty() ? 0 : parse(text.getBytes(ISO_8859_1), 0, text.length());
    return exact == 0 || Double.isInfinite(exact) ? value : Double.NaN;
  }

  /** Reads the usual spellings without a regular expression; NaN says nothing about the rest. */
  private static double parsePlain(byte[] bytes, int offset, int length) {
    int end = offset + length;
    if (length == 0 || length > MAX_LENGTH) {
      return Double.NaN;
    }
    double sign = bytes[offset] == '-' ? -1 : 1;
    int start = sign < 0 || bytes[offset] == '+' ? offset + 1 : offset;
    if (end - start == 3 && bytes[start] == 'i' && bytes[end - 2] == 'n' && bytes[end - 1] == 'f') {
      return sign * Double.POSITIVE_INFINITY;
    }
    long digits = 0;
    int point = end;
    for (int at = start; at < end; at++) {
      if (bytes[at] >= '0' && bytes[at] <= '9') {
        digits = digits * 10 + (bytes[at] - '0');
      } else if (bytes[at] == '.' && point == end) {
        point = at;
      } else {
        return Double.NaN;
      }
    }
    int digitCount = end - start - (point < end ? 1 : 0);
    if (digitCount > EXACT_DIGITS) {
      return Double.parseDouble(new String(bytes, offset, length, ISO_8859_1));
    }
    // Both operands are exact, so the quotient is rounded once, and correctly.
    return digitCount == 0
        ? Double.NaN
        : sign * ((double) digits / POWERS_OF_TEN[Math.max(0, end - point - 1)]);
  }

  public static byte[] toBytes(double value) {
    byte[] text = new byte[MAX_LENGTH];
    return Arrays.copyOf(text, write(value, text, 0));
  }

  /** As C's {@code %.*g}, for up to 17 digits. */
  public static byte[] toDigits(double value, int digits) {
    if (!Double.isFinite(value)
        || (value == Math.rint(value) && Math.abs(value) < Math.pow(10, digits))) {
      return toBytes(value);
    }
    BigDecimal rounded =
        new BigDecimal(value)
            .round(new MathContext(digits, RoundingMode.HALF_EVEN))
            .stripTrailingZeros();
    int exponent = rounded.precision() - rounded.scale() - 1;
    if (exponent >= -4 && exponent < digits) {
      return rounded.toPlainString().getBytes(ISO_8859_1);
    }
    String mantissa = rounded.scaleByPowerOfTen(-exponent).toPlainString();
    return String.format(Locale.ROOT, "%se%+03d", mantissa, exponent).getBytes(ISO_8859_1);
  }

  /** Writes {@code value} at {@code offset} and returns the offset after it. */
  public static int write(double value, byte[] target, int offset) {
    if (Double.isNaN(value)) {
      return writeText("nan", target, offset);
    }
    int at = offset;
    if (Double.doubleToRawLongBits(value) < 0) {
      target[at++] = '-';
    }
    double magnitude = Math.abs(value);
    if (magnitude <= LARGEST_PLAIN_INTEGER && magnitude == (double) (long) magnitude) {
      return Decimals.write((long) magnitude, target, at);
    }
    if (Double.isInfinite(value)) {
      return writeText("inf", target, at);
    }
    Grisu.Decimal decimal = Grisu.shorten(magnitude);
    return layOut(decimal.exponent(), target, at, Decimals.write(decimal.digits(), target, at));
  }

  /** Puts a point, zeros or an exponent to the digits in {@code [start, end)}. */
  private static int layOut(int exponent, byte[] target, int start, int end) {
    int digits = end - start;
    int scientific = exponent + digits - 1;
    if (exponent >= 0 && exponent < 8) {
      Arrays.fill(target, end, end + exponent, (byte) '0');
      return end + exponent;
    }
    if (exponent < 0 && (exponent > -7 || Math.abs(scientific) < 4)) {
      int zeros = Math.max(0, -scientific);
      System.arraycopy(target, start, target, start + zeros, digits);
      Arrays.fill(target, start, start + zeros, (byte) '0');
      return insertPoint(target, end + zeros + exponent, end + zeros);
    }
    int at = digits > 1 ? insertPoint(target, start + 1, end) : end;
    at = writeText(scientific < 0 ? "e-" : "e+", target, at);
    return Decimals.write(Math.abs(scientific), target, at);
  }

  private static int insertPoint(byte[] target, int at, int end) {
    System.arraycopy(target, at, target, at + 1, end - at);
    target[at] = '.';
    return end + 1;
  }

  private static int writeText(String text, byte[] target, int offset) {
    for (int i = 0; i < text.length(); i++) {
      target[offset + i] = (byte) text.charAt(i);
    }
    return offset + text.length();
  }
}
