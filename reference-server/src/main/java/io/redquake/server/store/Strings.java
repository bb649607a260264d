package io.redquake.server.store;

import io.redquake.server.base.Slice;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Chooses the array that a string goes into: the key's old one, a new one, or the request's. */
final class Strings {
  private static final int MAX_SPARE_BYTES = 1 << 20;
  private static final int SLACK_BYTES = 24;

  private Strings() {}

  /** Puts a string in place of {@code old}. */
  static void store(
      Database database,
      int hash,
      Slice key,
      @Nullable Object old,
      byte[] bytes,
      int offset,
      int length,
      long expiryMillis) {
    long expiry = resolve(expiryMillis, old);
    byte[] record;
    if (old instanceof byte[] reused
        && fits(Records.capacity(reused, expiry != Database.NO_EXPIRY), length)) {
      record = reused;
      database.contents.setExpiry(hash, record, expiry);
      Records.set(record, Records.EDITED, false);
    } else {
      record = Records.create(key, length, expiry != Database.NO_EXPIRY);
      database.insert(hash, key, old, record, expiry);
    }
    System.arraycopy(bytes, offset, record, Records.valueOffset(record), length);
    Records.setValueLength(record, length);
  }

  /** Whether the value's array would make a record, given that it is free up to an offset. */
  static boolean canAdopt(Slice key, Slice value, int freeBytes) {
    return Records.displacedHeadBytes(key) <= freeBytes
        && fits(value.bytes().length - freeBytes, value.length());
  }

  static void adopt(
      Database database,
      int hash,
      Slice key,
      @Nullable Object old,
      Slice value,
      long expiryMillis) {
    byte[] record = Records.around(key, value);
    database.insert(hash, key, old, record, resolve(expiryMillis, old));
  }

  /** Returns the key's record with its string padded with zeros to at least {@code length}. */
  static byte[] pad(Contents contents, int hash, byte[] old, int length) {
    byte[] record = old;
    int oldLength = Records.valueLength(record);
    boolean expires = Records.has(record, Records.EXPIRES);
    if (length > Records.capacity(record, expires)) {
      int spare = Math.min(length, Math.max(MAX_SPARE_BYTES, length / 8));
      int capacity = (int) Math.min((long) length + spare, Integer.MAX_VALUE);
      record = (byte[]) contents.resize(hash, record, capacity, expires);
    } else if (length > oldLength) {
      int start = Records.valueOffset(record);
      Arrays.fill(record, start + oldLength, start + length, (byte) 0);
    }
    Records.setValueLength(record, Math.max(length, oldLength));
    Records.set(record, Records.EDITED, true);
    return record;
  }

  private static long resolve(long expiryMillis, @Nullable Object old) {
    if (expiryMillis != Database.KEEP_EXPIRY) {
      return expiryMillis;
    }
    return old == null ? Database.NO_EXPIRY : Records.expiry(Records.of(old));
  }

  private static boolean fits(int capacity, int length) {
    return capacity >= length && capacity - length <= SLACK_BYTES + length / 8;
  }
}
