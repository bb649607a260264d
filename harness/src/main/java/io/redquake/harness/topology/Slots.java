package io.redquake.harness.topology;

import java.util.stream.IntStream;

/** Redis Cluster's mapping of keys to slots: CRC-16/XMODEM of the key, or of its hash tag. */
public final class Slots {
  public static final int COUNT = 16_384;

  private static final int POLYNOMIAL = 0x1021;
  private static final int STEP_BYTES = 4;

  /** At {@code 256 * n + b}: the CRC of the byte b and then n zeros. */
  private static final int[] TABLE =
      IntStream.range(0, 256 * STEP_BYTES).map(i -> crcOf(i & 0xFF, i >> 8)).toArray();

  private Slots() {}

  public static int of(byte[] key) {
    return of(key, 0, key.length);
  }

  public static int of(byte[] bytes, int offset, int length) {
    int end = offset + length;
    int open = indexOf('{', bytes, offset, end);
    int close = indexOf('}', bytes, open + 1, end);
    return close < end && close > open + 1 ? crc(bytes, open + 1, close) : crc(bytes, offset, end);
  }

  private static int indexOf(char wanted, byte[] bytes, int from, int end) {
    int at = from;
    while (at < end && bytes[at] != wanted) {
      at++;
    }
    return at;
  }

  /** Takes several bytes a step, since the look-ups of one step need not wait for each other. */
  private static int crc(byte[] bytes, int from, int end) {
    int crc = 0;
    int at = from;
    for (; at <= end - STEP_BYTES; at += STEP_BYTES) {
      crc =
          entry(crc >>> 8 ^ bytes[at], 3)
              ^ entry(crc ^ bytes[at + 1], 2)
              ^ entry(bytes[at + 2], 1)
              ^ entry(bytes[at + 3], 0);
    }
    for (; at < end; at++) {
      crc = crc << 8 ^ entry(crc >>> 8 ^ bytes[at], 0);
    }
    return crc & (COUNT - 1);
  }

  private static int entry(int lowByte, int zeros) {
    return TABLE[256 * zeros + (lowByte & 0xFF)];
  }

  private static int crcOf(int value, int zeros) {
    int crc = value << 8;
    for (int bit = 0; bit < Byte.SIZE * (1 + zeros); bit++) {
      crc = crc << 1 ^ ((crc & 0x8000) == 0 ? 0 : POLYNOMIAL);
    }
    return crc & 0xFFFF;
  }
}
