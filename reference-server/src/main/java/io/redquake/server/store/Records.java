package io.redquake.server.store;

import io.redquake.server.base.Slice;
import io.redquake.server.base.Words;
import java.util.Arrays;

/**
 * The one array in which a key is stored, so that a GET touches one object:
 *
 * <pre>
 * access (24 bits) and flags | key length | value length | key | value | spare | expiry, if any
 * </pre>
 *
 * The record of a collection has an empty value. One that was a request's array has a gap between
 * key and value, which begins with the value's offset.
 */
public final class Records {
  static final int KEY_OFFSET = 12;

  /** The last eight bytes are the time of expiry. */
  static final int EXPIRES = 1;

  /** The running snapshot has this key already, or must not get it. */
  static final int SNAPSHOT_DONE = 2;

  /** Changed in place by APPEND, SETRANGE or a bit operation. */
  static final int EDITED = 4;

  private static final int DISPLACED = 8;

  private static final int KEY_LENGTH_AT = 4;
  private static final int VALUE_LENGTH_AT = 8;

  /** Values this long always get room for an expiry, so that EXPIRE need not copy them. */
  private static final int LONG_VALUE_BYTES = 256;

  private Records() {}

  /** Where in {@code record} the string starts. */
  public static int valueOffset(byte[] record) {
    int keyEnd = KEY_OFFSET + keyLength(record);
    return has(record, DISPLACED) ? Words.getInt(record, keyEnd) : keyEnd;
  }

  public static int valueLength(byte[] record) {
    return Words.getInt(record, VALUE_LENGTH_AT);
  }

  static byte[] create(Slice key, int capacity, boolean expires) {
    int tail = expires || capacity >= LONG_VALUE_BYTES ? Long.BYTES : 0;
    long needed = (long) KEY_OFFSET + key.length() + capacity + tail;
    if (needed > Integer.MAX_VALUE - 32) {
      throw new OutOfMemoryError("A key and its value cannot take " + needed + " bytes");
    }
    // The JVM pads to eight bytes anyway; as capacity the padding lets a counter gain digits.
    byte[] record = new byte[(int) HeapSizes.paddedLength(needed)];
    putKey(record, key);
    return record;
  }

  /** How much of the front of a value's array {@link #around} overwrites. */
  static long displacedHeadBytes(Slice key) {
    return (long) KEY_OFFSET + key.length() + Integer.BYTES;
  }

  /** Makes a record of the array that the value lies in. */
  static byte[] around(Slice key, Slice value) {
    byte[] record = value.bytes();
    Words.putInt(record, 0, 0);
    set(record, DISPLACED, true);
    putKey(record, key);
    Words.putInt(record, KEY_OFFSET + key.length(), value.offset());
    setValueLength(record, value.length());
    return record;
  }

  /** A copy with another capacity, and with room for an expiry if asked. */
  static byte[] resized(byte[] old, int capacity, boolean roomForExpiry) {
    byte[] record = create(key(old), capacity, roomForExpiry);
    System.arraycopy(old, 0, record, 0, KEY_OFFSET);
    set(record, DISPLACED, false);
    System.arraycopy(old, valueOffset(old), record, valueOffset(record), valueLength(old));
    setExpiry(record, expiry(old));
    return record;
  }

  private static void putKey(byte[] record, Slice key) {
    Words.putInt(record, KEY_LENGTH_AT, key.length());
    System.arraycopy(key.bytes(), key.offset(), record, KEY_OFFSET, key.length());
  }

  /** The record of what a table holds: a string's record itself, or a {@link Value}. */
  static byte[] of(Object stored) {
    return stored instanceof byte[] record ? record : ((Value) stored).record;
  }

  static int keyLength(byte[] record) {
    return Words.getInt(record, KEY_LENGTH_AT);
  }

  static Slice key(byte[] record) {
    return Slice.of(record, KEY_OFFSET, keyLength(record));
  }

  static boolean hasKey(byte[] record, byte[] key, int offset, int length) {
    if (keyLength(record) != length) {
      return false;
    }
    if (length >= 8 && length <= 16) {
      return Words.getLong(record, KEY_OFFSET) == Words.getLong(key, offset)
          && Words.getLong(record, KEY_OFFSET + length - 8)
              == Words.getLong(key, offset + length - 8);
    }
    return Arrays.equals(record, KEY_OFFSET, KEY_OFFSET + length, key, offset, offset + length);
  }

  static void setValueLength(byte[] record, int length) {
    Words.putInt(record, VALUE_LENGTH_AT, length);
  }

  static int capacity(byte[] record, boolean expires) {
    return record.length - valueOffset(record) - (expires ? Long.BYTES : 0);
  }

  static boolean has(byte[] record, int flag) {
    return (record[0] & flag) != 0;
  }

  static void set(byte[] record, int flag, boolean on) {
    record[0] = (byte) (on ? record[0] | flag : record[0] & ~flag);
  }

  static int access(byte[] record) {
    return Words.getInt(record, 0) >>> 8;
  }

  static void setAccess(byte[] record, int access) {
    Words.putInt(record, 0, access << 8 | (record[0] & 0xff));
  }

  static long expiry(byte[] record) {
    return has(record, EXPIRES)
        ? Words.getLong(record, record.length - Long.BYTES)
        : Database.NO_EXPIRY;
  }

  static void setExpiry(byte[] record, long expiryMillis) {
    set(record, EXPIRES, expiryMillis != Database.NO_EXPIRY);
    if (expiryMillis != Database.NO_EXPIRY) {
      Words.putLong(record, record.length - Long.BYTES, expiryMillis);
    }
  }
}
