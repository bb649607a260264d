package io.redquake.server.command.collection;

import io.redquake.server.base.Slice;
import io.redquake.server.base.Words;

/** A string as bits, numbered from the highest bit of its first byte. */
final class Bits {
  private Bits() {}

  /** A bit past the end is 0. */
  static int get(Slice string, long bit) {
    return bit >>> 3 < string.length() ? string.at((int) (bit >>> 3)) >> (~bit & 7) & 1 : 0;
  }

  static void set(Slice string, long bit, long value) {
    int at = string.offset() + (int) (bit >>> 3);
    int mask = 1 << (~bit & 7);
    string.bytes()[at] =
        (byte) (value == 0 ? string.bytes()[at] & ~mask : string.bytes()[at] | mask);
  }

  /** The number of ones in {@code [from, to)}. */
  static long count(Slice string, long from, long to) {
    long count = 0;
    long bit = from;
    for (; bit < to && bit % Byte.SIZE != 0; bit++) {
      count += get(string, bit);
    }
    byte[] bytes = string.bytes();
    int start = string.offset() + (int) (bit >>> 3);
    int words = (int) ((to - bit) / Long.SIZE);
    for (int word = 0; word < words; word++) {
      count += Long.bitCount(Words.getLong(bytes, start + word * Long.BYTES));
    }
    for (bit += (long) words * Long.SIZE; bit + Byte.SIZE <= to; bit += Byte.SIZE) {
      count += Integer.bitCount(string.at((int) (bit >>> 3)) & 0xff);
    }
    for (; bit < to; bit++) {
      count += get(string, bit);
    }
    return count;
  }

  /** The first bit in {@code [from, to)} that equals {@code wanted}, or -1. */
  static long find(Slice string, long from, long to, int wanted) {
    long unwanted = wanted == 0 ? -1 : 0;
    long bit = from;
    while (bit < to) {
      int at = string.offset() + (int) (bit >>> 3);
      boolean aligned = bit % Byte.SIZE == 0;
      if (aligned && to - bit >= Long.SIZE && Words.getLong(string.bytes(), at) == unwanted) {
        bit += Long.SIZE;
      } else if (aligned && string.bytes()[at] == unwanted) {
        bit += Byte.SIZE;
      } else if (get(string, bit) == wanted) {
        return bit;
      } else {
        bit++;
      }
    }
    return -1;
  }
}
