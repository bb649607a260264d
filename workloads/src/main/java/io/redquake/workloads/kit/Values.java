package io.redquake.workloads.kit;

import io.redquake.protocol.resp.Printable;
import io.redquake.protocol.resp.ReplyReader;

/**
 * Values that prove their own wholeness and their key. The first eight bytes are a stamp that the
 * writer chooses; every other byte follows from the stamp, the key and the length. A value under 16
 * bytes keeps as much of the stamp as fits in half of it.
 */
public final class Values {
  /** The shortest value that keeps its whole stamp. */
  public static final int STAMPED_BYTES = 2 * Long.BYTES;

  private static final long STRIDE = 0x9E3779B97F4A7C15L;
  private static final long KEY_FACTOR = 0xD1342543DE82EF95L;
  private static final int SHARE_BITS = 16;

  private final long salt;
  private final long variedShare;

  /** {@code compressibility} is the share of each value that repeats one word. */
  public Values(long seed, double compressibility) {
    salt = Rng.scramble(seed + STRIDE);
    variedShare = Math.round((1 - compressibility) * (1 << SHARE_BITS));
  }

  public void write(byte[] target, int offset, int length, long key, long stamp) {
    if (length < STAMPED_BYTES) {
      int half = length / 2;
      long kept = stamp & lowBytes(half);
      putBytes(target, offset, half, kept);
      putBytes(target, offset + half, length - half, Rng.scramble(firstWord(key, kept, length)));
      return;
    }
    Digits.WORD.set(target, offset, stamp);
    long word = firstWord(key, stamp, length);
    int varied = variedBytes(length);
    int at = Long.BYTES;
    for (; at <= length - Long.BYTES; at += Long.BYTES) {
      Digits.WORD.set(target, offset + at, word);
      word += at < varied ? STRIDE : 0;
    }
    putBytes(target, offset + at, length - at, word);
  }

  /** Whether the bytes are just what {@link #write} gives for this key and some stamp. */
  public boolean isWhole(byte[] source, int offset, int length, long key) {
    if (length < STAMPED_BYTES) {
      return isWholeShort(source, offset, length, key);
    }
    long word = firstWord(key, stamp(source, offset), length);
    int varied = variedBytes(length);
    long difference = 0;
    int at = Long.BYTES;
    for (; at <= length - Long.BYTES; at += Long.BYTES) {
      difference |= word ^ (long) Digits.WORD.get(source, offset + at);
      word += at < varied ? STRIDE : 0;
    }
    return difference == 0 && (at == length || endsWith(source, offset + at, length - at, word));
  }

  /** The stamp of a value of at least {@link #STAMPED_BYTES}. */
  public static long stamp(byte[] source, int offset) {
    return (long) Digits.WORD.get(source, offset);
  }

  /** Says what is wrong with a value that is not whole for its key, among {@code keys} keys. */
  public String describeWrong(ReplyReader value, long keys) {
    if (value.length() >= STAMPED_BYTES) {
      long stamp = stamp(value.buffer(), value.offset());
      long first = stamp(value.buffer(), value.offset() + Long.BYTES);
      long owner = (first - firstWord(0, stamp, value.length())) * inverse(KEY_FACTOR);
      if (owner >= 0
          && owner < keys
          && isWhole(value.buffer(), value.offset(), value.length(), owner)) {
        return "the value of key number " + owner;
      }
    }
    return "%d bytes that were never written to it, %s"
        .formatted(
            value.length(), Printable.excerpt(value.buffer(), value.offset(), value.length(), 24));
  }

  private boolean isWholeShort(byte[] source, int offset, int length, long key) {
    int half = length / 2;
    long word = Rng.scramble(firstWord(key, getBytes(source, offset, half), length));
    return length > 0 && endsWith(source, offset + half, length - half, word);
  }

  private long firstWord(long key, long stamp, int length) {
    return key * KEY_FACTOR + (stamp + ((long) length << 32) + salt) * STRIDE;
  }

  private int variedBytes(int length) {
    return (int) ((length * variedShare) >>> SHARE_BITS);
  }

  /** The inverse of an odd number modulo 2^64, by Newton's method. */
  private static long inverse(long odd) {
    long inverse = odd;
    for (int round = 0; round < 5; round++) {
      inverse *= 2 - odd * inverse;
    }
    return inverse;
  }

  private static boolean endsWith(byte[] source, int offset, int count, long word) {
    return getBytes(source, offset, count) == (word & lowBytes(count));
  }

  private static long lowBytes(int count) {
    return count == Long.BYTES ? -1 : (1L << (Byte.SIZE * count)) - 1;
  }

  private static void putBytes(byte[] target, int offset, int count, long word) {
    for (int i = 0; i < count; i++) {
      target[offset + i] = (byte) (word >>> (Byte.SIZE * i));
    }
  }

  private static long getBytes(byte[] source, int offset, int count) {
    long word = 0;
    for (int i = 0; i < count; i++) {
      word |= (source[offset + i] & 0xFFL) << (Byte.SIZE * i);
    }
    return word;
  }
}
