package io.redquake.server.number;

import java.math.BigInteger;

/**
 * Loitsch's Grisu2, which finds digits that read back as the same double. Redis 7.2 uses it, and
 * about one double in a thousand gets other digits from it than from {@link Double#toString}.
 */
final class Grisu {
  /** The number {@code digits × 10^exponent}. */
  record Decimal(long digits, int exponent) {}

  private static final int FRACTION_BITS = 52;
  private static final long HIDDEN_BIT = 1L << FRACTION_BITS;
  private static final int EXPONENT_BIAS = 1075;
  private static final int FIRST_POWER = -348;
  private static final int POWER_STEP = 8;
  private static final int POWERS = 87;

  /** Every eighth power of ten, as 64 rounded bits times a power of two. */
  private static final long[] POWER_BITS = new long[POWERS];

  private static final int[] POWER_SHIFTS = new int[POWERS];

  static {
    int scale = 1300;
    for (int i = 0; i < POWERS; i++) {
      int power = FIRST_POWER + i * POWER_STEP;
      BigInteger ten = BigInteger.TEN.pow(Math.abs(power));
      BigInteger one = BigInteger.ONE.shiftLeft(scale);
      BigInteger scaled = power < 0 ? one.divide(ten) : one.multiply(ten);
      int dropped = scaled.bitLength() - Long.SIZE;
      POWER_BITS[i] =
          scaled.shiftRight(dropped).longValue() + (scaled.testBit(dropped - 1) ? 1 : 0);
      POWER_SHIFTS[i] = dropped - scale;
    }
  }

  private Grisu() {}

  /** Takes a finite number above zero. */
  static Decimal shorten(double value) {
    long bits = Double.doubleToRawLongBits(value);
    int biased = (int) (bits >>> FRACTION_BITS);
    long fraction = (bits & (HIDDEN_BIT - 1)) + (biased == 0 ? 0 : HIDDEN_BIT);
    int shift = Long.numberOfLeadingZeros(fraction);
    int exponent = Math.max(1, biased) - EXPONENT_BIAS - shift;
    long middle = fraction << shift;
    long halfStep = 1L << (shift - 1);
    long below = middle - (fraction == HIDDEN_BIT ? halfStep / 2 : halfStep);
    int power = powerFor(exponent);
    long upper = multiply(middle + halfStep, POWER_BITS[power]) - 1;
    return generate(
        upper,
        upper - (multiply(below, POWER_BITS[power]) + 1),
        upper - multiply(middle, POWER_BITS[power]),
        -(exponent + POWER_SHIFTS[power] + Long.SIZE),
        -(FIRST_POWER + power * POWER_STEP));
  }

  /** A power that leaves 32 to 60 bits after the point. Where two do, Redis's guess decides. */
  private static int powerFor(int exponent) {
    int power = ((int) (-(exponent + POWERS) * 0.30102999566398114) - FIRST_POWER) / POWER_STEP;
    while (exponent + POWER_SHIFTS[power] + Long.SIZE < -60) {
      power++;
    }
    while (exponent + POWER_SHIFTS[power] + Long.SIZE > -32) {
      power--;
    }
    return power;
  }

  private static long multiply(long left, long right) {
    return Math.unsignedMultiplyHigh(left, right) + ((left * right) >>> 63);
  }

  /** Takes digits of {@code upper} until what is left of it is within {@code width}. */
  private static Decimal generate(long upper, long width, long distance, int point, int exponent) {
    long one = 1L << point;
    long whole = upper >>> point;
    long fraction = upper & (one - 1);
    int places = 9;
    for (long unit = 1_000_000_000; unit > 0; unit /= 10, places--) {
      long rest = ((whole % unit) << point) + fraction;
      if (Long.compareUnsigned(rest, width) <= 0) {
        long digits = approach(whole / unit, width, rest, unit << point, distance);
        return new Decimal(digits, exponent + places);
      }
    }
    for (long scale = 10; ; scale *= 10, places--) {
      whole = whole * 10 + ((fraction * 10) >>> point);
      fraction = (fraction * 10) & (one - 1);
      if (isBelow(fraction, width * scale)) {
        long digits = approach(whole, width * scale, fraction, one, distance * scale);
        return new Decimal(digits, exponent + places);
      }
    }
  }

  /** Lowers the last digit while that stays in range and comes nearer to the true value. */
  private static long approach(long digits, long width, long rest, long unit, long distance) {
    long lowered = digits;
    for (long gap = rest;
        isBelow(gap, distance)
            && !isBelow(width - gap, unit)
            && (isBelow(gap + unit, distance) || isBelow(gap + unit - distance, distance - gap));
        gap += unit) {
      lowered--;
    }
    return lowered;
  }

  private static boolean isBelow(long left, long right) {
    return Long.compareUnsigned(left, right) < 0;
  }
}
