package io.redquake.server.store;

import io.redquake.protocol.resp.Decimals;
import io.redquake.server.base.Slice;
import org.jspecify.annotations.Nullable;

/** A view of one key of any type, good until that key next changes. */
public final class Entry {
  private static final int MAX_EMBSTR_BYTES = 44;

  final Object stored;
  final byte[] record;

  Entry(Object stored) {
    this.stored = stored;
    this.record = Records.of(stored);
  }

  public Slice key() {
    return Records.key(record);
  }

  public ValueType type() {
    return stored instanceof Value value ? value.type() : ValueType.STRING;
  }

  /** The collection, or null for a string. */
  public @Nullable Value value() {
    return stored instanceof Value value ? value : null;
  }

  /** The string; empty for a collection. */
  public Slice string() {
    return Slice.of(record, Records.valueOffset(record), Records.valueLength(record));
  }

  /** Unix time, or {@link Database#NO_EXPIRY}. */
  public long expiryMillis() {
    return Records.expiry(record);
  }

  /** The heap that key and value hold. */
  public long bytesUsed() {
    return HeapSizes.array(record.length) + (stored instanceof Value value ? value.heapBytes() : 0);
  }

  /** All strings have one layout; they go by the name that Redis gives to the same content. */
  public String encoding() {
    if (stored instanceof Value value) {
      return value.encoding();
    }
    int length = Records.valueLength(record);
    if (Records.has(record, Records.EDITED) || length > MAX_EMBSTR_BYTES) {
      return "raw";
    }
    return Decimals.isInteger(record, Records.valueOffset(record), length) ? "int" : "embstr";
  }
}
