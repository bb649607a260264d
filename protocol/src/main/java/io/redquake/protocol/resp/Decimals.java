package io.redquake.protocol.resp;

/** Decimal integers in byte arrays, without a {@code String} in between. */
public final class Decimals {
  /** The length of {@code Long.MIN_VALUE}. */
  public static final int MAX_LONG_LENGTH = 20;

  private Decimals() {}

  /** The number of bytes that {@link #write} uses. */
  public static int length(long value) {
    int length = value < 0 ? 2 : 1;
    for (long rest = value / 10; rest != 0; rest /= 10) {
      length++;
    }
    return length;
  }

  /** Writes {@code value} at {@code offset} and returns the offset after it. */
  public static int write(long value, byte[] target, int offset) {
    if (value >= 0 && value < 10) {
      target[offset] = (byte) ('0' + value);
      return offset + 1;
    }
    if (value >= 10 && value < 100) {
      target[offset] = (byte) ('0' + (int) value / 10);
      target[offset + 1] = (byte) ('0' + (int) value % 10);
      return offset + 2;
    }
    int end = offset + length(value);
    int at = end;
    // Negative throughout, since Long.MIN_VALUE has no positive twin.
    for (long rest = value < 0 ? value : -value; rest != 0; rest /= 10) {
      target[--at] = (byte) ('0' - rest % 10);
    }
    if (value < 0) {
      target[offset] = '-';
    }
    return end;
  }

  /**
   * Reads an integer in the one spelling that Redis accepts: no plus sign, blank or leading zero.
   * Returns {@code otherwise} for anything else, an overflow included.
   */
  public static long parse(byte[] source, int offset, int length, long otherwise) {
    if (length == 0) {
      return otherwise;
    }
    int end = offset + length;
    boolean negative = source[offset] == '-';
    int at = negative ? offset + 1 : offset;
    if (at == end || source[at] == '0') {
      return length == 1 && !negative ? 0 : otherwise;
    }
    long value = 0;
    for (; at < end; at++) {
      int digit = source[at] - '0';
      if (digit < 0 || digit > 9 || value < Long.MIN_VALUE / 10) {
        return otherwise;
      }
      value = value * 10 - digit;
      if (value > 0) {
        return otherwise;
      }
    }
    if (negative) {
      return value;
    }
    return value == Long.MIN_VALUE ? otherwise : -value;
  }

  /** Whether {@link #parse} finds an integer. */
  public static boolean isInteger(byte[] source, int offset, int length) {
    return parse(source, offset, length, 0) != 0 || (length == 1 && source[offset] == '0');
  }
}
