package io.redquake.server.store;

import io.redquake.server.base.Hashing;
import io.redquake.server.base.Slice;
import io.redquake.server.base.Words;
import java.util.Arrays;

/** The layout of a table's entry: one array with the key's length, the key and a value. */
final class Entries {
  static final int KEY_OFFSET = Integer.BYTES;

  /** A snapshot makes the table copy the entries that it overwrites in place: keep them small. */
  private static final int MAX_OVERWRITTEN_BYTES = 2048;

  private Entries() {}

  /** An entry whose value is still to be filled in. */
  static byte[] create(Slice key, int valueLength) {
    byte[] entry = new byte[Math.addExact(KEY_OFFSET + key.length(), valueLength)];
    Words.putInt(entry, 0, key.length());
    System.arraycopy(key.bytes(), key.offset(), entry, KEY_OFFSET, key.length());
    return entry;
  }

  static byte[] create(Slice key, Slice value) {
    byte[] entry = create(key, value.length());
    System.arraycopy(value.bytes(), value.offset(), entry, valueOffset(entry), value.length());
    return entry;
  }

  static int keyLength(byte[] entry) {
    return Words.getInt(entry, 0);
  }

  static int valueOffset(byte[] entry) {
    return KEY_OFFSET + keyLength(entry);
  }

  static boolean isOverwritable(byte[] entry) {
    return entry.length <= MAX_OVERWRITTEN_BYTES && entry.length > valueOffset(entry);
  }

  /** The same as the {@link Slice#hashCode()} of the key. */
  static int hash(byte[] entry) {
    return Hashing.hash(Hashing.PROCESS_SEED, entry, KEY_OFFSET, keyLength(entry));
  }

  /** Loads the cache lines of a short entry. */
  static int touch(byte[] entry) {
    return entry[Math.min(entry.length - 1, 63)];
  }

  static boolean hasKey(byte[] entry, Slice key) {
    return Arrays.equals(
        entry,
        KEY_OFFSET,
        valueOffset(entry),
        key.bytes(),
        key.offset(),
        key.offset() + key.length());
  }

  @SuppressWarnings("ReferenceEquality") // One entry need not be read to equal itself.
  static int compareKeys(byte[] left, byte[] right) {
    return left == right
        ? 0
        : Arrays.compareUnsigned(
            left, KEY_OFFSET, valueOffset(left), right, KEY_OFFSET, valueOffset(right));
  }

  static Slice showKey(byte[] entry, Slice view) {
    return view.wrap(entry, KEY_OFFSET, keyLength(entry));
  }

  static Slice showValue(byte[] entry, Slice view) {
    return view.wrap(entry, valueOffset(entry), entry.length - valueOffset(entry));
  }
}
