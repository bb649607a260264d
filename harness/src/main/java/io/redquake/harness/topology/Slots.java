package io.redquake.harness.topology;

import java.util.stream.IntStream;

/** Redis Cluster's mapping of keys to slots: CRC-16/XMODEM of the key, or of its hash tag. */
public final class Slots {
  public static final int COUNT = 16_384;

  private static final int POLYNOMIAL = 0x1021;
  private static final int[] TABLE = IntStream.range(0, 256).map(Slots::crcOfByte).toArray();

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

  private static int crc(byte[] bytes, int from, int end) {
    int crc = 0;
    for (int at = from; at < end; at++) {
      crc = crc << 8 ^ TABLE[(crc >>> 8 ^ bytes[at]) & 0xFF];
    }
    return crc & (COUNT - 1);
  }

  private static int crcOfByte(int value) {
    int crc = value << 8;
    for (int bit = 0; bit < 8; bit++) {
      crc = crc << 1 ^ ((crc & 0x8000) == 0 ? 0 : POLYNOMIAL);
    }
    return crc & 0xFFFF;
  }
}
