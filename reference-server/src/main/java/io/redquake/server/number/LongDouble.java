package io.redquake.server.number;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.protocol.resp.Decimals;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * C's {@code long double} on x86, with its 64 bits of precision, in which Redis does INCRBYFLOAT.
 * That is why 0.1 and 0.2 make 0.3 there.
 */
public final class LongDouble {
  public static final LongDouble ZERO = new LongDouble(BigInteger.ZERO, 0);

  private static final int PRECISION_BITS = 64;
  private static final int MIN_EXPONENT = -16445;
  private static final int OVERFLOW_EXPONENT = 16384;
  private static final int MAX_TEXT_LENGTH = 5 * 1024 - 1;
  private static final int PRINTED_PLACES = 17;
  private static final BigInteger PRINTED_SCALE = BigInteger.TEN.pow(PRINTED_PLACES);

  /** With so few digits, a number further out than this is out of range whatever they are. */
  private static final int MAX_DECIMAL_EXPONENT = 11_000;

  /** The value is {@code significand × 2^exponent}; infinite from {@code 2^16384} on. */
  private final BigInteger significand;

  private final int exponent;

  private LongDouble(BigInteger significand, int exponent) {
    this.significand = significand;
    this.exponent = exponent;
  }

  /** Returns null for NaN, a number out of range, and anything that is no number. */
  public static @Nullable LongDouble parse(byte[] bytes, int offset, int length) {
    if (Decimals.isInteger(bytes, offset, length)) {
      return new LongDouble(BigInteger.valueOf(Decimals.parse(bytes, offset, length, 0)), 0);
    }
    FloatText text = length > MAX_TEXT_LENGTH ? null : FloatText.parse(bytes, offset, length);
    if (text == null) {
      return null;
    }
    BigInteger sign = BigInteger.valueOf(text.negative() ? -1 : 1);
    if (text.infinite()) {
      return new LongDouble(sign, OVERFLOW_EXPONENT);
    }
    BigInteger digits = new BigInteger(text.whole() + text.fraction(), text.radix()).multiply(sign);
    if (digits.signum() == 0) {
      return ZERO;
    }
    int bitsOrPlaces = text.radix() == 16 ? 4 : 1;
    long power = text.exponent() - (long) bitsOrPlaces * text.fraction().length();
    if (Math.abs(power) > (long) bitsOrPlaces * MAX_DECIMAL_EXPONENT) {
      return null;
    }
    LongDouble value = text.radix() == 16 ? round(digits, (int) power) : scale(digits, (int) power);
    return value.isFinite() && value.significand.signum() != 0 ? value : null;
  }

  private static LongDouble scale(BigInteger digits, int powerOfTen) {
    BigInteger ten = BigInteger.TEN.pow(Math.abs(powerOfTen));
    if (powerOfTen >= 0) {
      return round(digits.multiply(ten), 0);
    }
    int shift = ten.bitLength() + PRECISION_BITS + 2;
    BigInteger[] division = digits.shiftLeft(shift).divideAndRemainder(ten);
    // One more bit stands for the remainder, so that a near tie is not taken for a tie.
    BigInteger quotient = division[0].shiftLeft(1).add(BigInteger.valueOf(division[1].signum()));
    return round(quotient, -shift - 1);
  }

  private static LongDouble round(BigInteger exact, int exponent) {
    int dropped = Math.max(exact.abs().bitLength() - PRECISION_BITS, MIN_EXPONENT - exponent);
    return dropped <= 0
        ? new LongDouble(exact, exponent)
        : new LongDouble(shiftRightToEven(exact, dropped), exponent + dropped);
  }

  private static BigInteger shiftRightToEven(BigInteger value, int bits) {
    BigInteger floor = value.shiftRight(bits);
    boolean up =
        value.testBit(bits - 1) && (value.getLowestSetBit() < bits - 1 || floor.testBit(0));
    return up ? floor.add(BigInteger.ONE) : floor;
  }

  public boolean isFinite() {
    return significand.signum() == 0
        || significand.abs().bitLength() + exponent <= OVERFLOW_EXPONENT;
  }

  /** The rounded sum, which is not finite if either part is not. */
  public LongDouble plus(LongDouble other) {
    if (!isFinite() || !other.isFinite()) {
      return isFinite() ? other : this;
    }
    int lower = Math.min(exponent, other.exponent);
    BigInteger sum =
        significand
            .shiftLeft(exponent - lower)
            .add(other.significand.shiftLeft(other.exponent - lower));
    return round(sum, lower);
  }

  public double doubleValue() {
    return Math.scalb(significand.doubleValue(), exponent);
  }

  /** A finite number with 17 places, less trailing zeros. */
  public byte[] toBytes() {
    BigInteger scaled = significand.multiply(PRINTED_SCALE);
    BigInteger units =
        exponent >= 0 ? scaled.shiftLeft(exponent) : shiftRightToEven(scaled, -exponent);
    String text = new BigDecimal(units, PRINTED_PLACES).toPlainString();
    int end = text.length();
    while (text.charAt(end - 1) == '0') {
      end--;
    }
    return text.substring(0, text.charAt(end - 1) == '.' ? end - 1 : end).getBytes(US_ASCII);
  }
}
