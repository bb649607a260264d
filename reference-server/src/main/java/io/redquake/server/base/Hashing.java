package io.redquake.server.base;

import java.util.concurrent.ThreadLocalRandom;

/** A keyed multiply-and-fold hash. Both factors hold a secret, so no fixed input zeroes one. */
public final class Hashing {
  public static final long PROCESS_SEED = newSeed();

  private static final long SECRET = newSeed();
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private Hashing() {}

  public static long newSeed() {
    return ThreadLocalRandom.current().nextLong();
  }

  public static int hash(long seed, byte[] bytes, int offset, int length) {
    long state = seed;
    long first = 0;
    long last = 0;
    int end = offset + length;
    if (length >= 8) {
      int at = offset;
      for (; end - at > 16; at += 16) {
        state = fold(Words.getLong(bytes, at) ^ SECRET, Words.getLong(bytes, at + 8) ^ state);
      }
      first = Words.getLong(bytes, Math.min(at, end - 8));
      last = Words.getLong(bytes, end - 8);
    } else if (length >= 4) {
      first = Words.getInt(bytes, offset);
      last = Words.getInt(bytes, end - 4);
    } else if (length > 0) {
      first = (bytes[offset] & 0xffL) << 8 | (bytes[offset + length / 2] & 0xff);
      last = bytes[end - 1];
    }
    return (int) fold(fold(first ^ SECRET, last ^ state) + length, GOLDEN_RATIO);
  }

  private static long fold(long a, long b) {
    return Math.unsignedMultiplyHigh(a, b) ^ (a * b);
  }
}
