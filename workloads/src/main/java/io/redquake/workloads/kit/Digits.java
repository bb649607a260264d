package io.redquake.workloads.kit;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Decimal digits by word-wide arithmetic, for requests that are written millions of times. */
public final class Digits {
  /** The numbers below this have eight digits at most. */
  public static final int LIMIT = 100_000_000;

  /** Reads and writes eight bytes of an array at once, the first byte lowest. */
  public static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Digits() {}

  /** The eight digits of a number, from 0 to 9 in each byte, split in halves three times over. */
  public static long of(int number) {
    long fours = number / 10_000 | (long) (number % 10_000) << 32;
    long hundreds = ((fours * 10_486) >>> 20) & 0x7F_0000_007FL;
    long twos = hundreds | (fours - 100 * hundreds) << 16;
    long tens = ((twos * 103) >>> 10) & 0x000F_000F_000F_000FL;
    return tens | (twos - 10 * tens) << 8;
  }
}
