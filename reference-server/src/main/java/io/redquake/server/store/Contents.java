package io.redquake.server.store;

import io.redquake.server.base.Hashing;
import io.redquake.server.base.Slice;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one database, with the index of those that expire, the bytes they hold and the
 * progress of a snapshot. FLUSHDB and SWAPDB replace it whole, and a snapshot keeps the old one.
 */
final class Contents {
  final KeyTable keys;
  final KeyTable expiring;
  long expiryCursor;
  long averageTtlMillis;
  final ByteCount regionRests;
  private final ByteCount dataBytes;
  private final ByteCount tableBytes;

  /** Keys with lower hashes are in the snapshot already; all are when none is running. */
  private long snapshotCursor = KeyTable.END;

  private Consumer<Entry> snapshotSink = entry -> {};

  Contents(ByteCount total, ByteCount allRegionRests) {
    regionRests = new ByteCount(allRegionRests);
    dataBytes = new ByteCount(total);
    tableBytes = new ByteCount(total);
    long seed = Hashing.newSeed();
    keys = new KeyTable(seed, tableBytes);
    expiring = new KeyTable(seed, tableBytes);
  }

  long dataBytes() {
    return dataBytes.get();
  }

  long heapBytes() {
    return dataBytes.get() + tableBytes.get();
  }

  int hash(Slice key) {
    return keys.hash(key.bytes(), key.offset(), key.length());
  }

  @Nullable Object find(int hash, Slice key) {
    return keys.find(hash, key.bytes(), key.offset(), key.length());
  }

  /** Adds {@code stored} in place of {@code old}. Out of memory, it changes nothing. */
  void put(int hash, @Nullable Object old, Object stored) {
    byte[] record = Records.of(stored);
    boolean expires = Records.has(record, Records.EXPIRES);
    boolean expired = old != null && Records.has(Records.of(old), Records.EXPIRES);
    if (expires && !expired) {
      expiring.reserve(hash);
    }
    if (old == null) {
      keys.add(hash, stored);
    } else {
      beforeChange(hash, old);
      keys.replace(hash, old, stored);
      release(old);
    }
    Records.set(record, Records.SNAPSHOT_DONE, awaitsSnapshot(hash));
    dataBytes.add(HeapSizes.array(record.length));
    if (stored instanceof Value value) {
      account(value);
    } else {
      regionRests.add(HeapSizes.regionRest(record));
    }
    if (old != null && expired && expires) {
      expiring.replace(hash, old, stored);
    } else if (old != null && expired) {
      expiring.remove(hash, old);
    } else if (expires) {
      expiring.add(hash, stored);
    }
  }

  void remove(int hash, Object stored) {
    beforeChange(hash, stored);
    boolean expires = Records.has(Records.of(stored), Records.EXPIRES);
    keys.remove(hash, stored);
    release(stored);
    if (expires) {
      expiring.remove(hash, stored);
    }
  }

  private void release(Object stored) {
    dataBytes.add(-HeapSizes.array(Records.of(stored).length));
    if (stored instanceof Value value) {
      dataBytes.add(-value.accountedBytes);
      value.accountedBytes = 0;
      value.record = Value.DETACHED;
    } else {
      regionRests.add(-HeapSizes.regionRest(Records.of(stored)));
    }
  }

  void account(Value value) {
    long bytes = value.heapBytes();
    dataBytes.add(bytes - value.accountedBytes);
    value.accountedBytes = bytes;
  }

  /** The record must have room for it. */
  void setExpiry(int hash, Object stored, long expiryMillis) {
    byte[] record = Records.of(stored);
    boolean expired = Records.has(record, Records.EXPIRES);
    boolean expires = expiryMillis != Database.NO_EXPIRY;
    if (expires && !expired) {
      expiring.add(hash, stored);
    }
    Records.setExpiry(record, expiryMillis);
    if (expired && !expires) {
      expiring.remove(hash, stored);
    }
  }

  /** Moves a key to a record of another capacity, with room for an expiry if asked. */
  Object resize(int hash, Object stored, int capacity, boolean roomForExpiry) {
    byte[] old = Records.of(stored);
    byte[] record = Records.resized(old, capacity, roomForExpiry);
    if (stored instanceof Value value) {
      value.record = record;
      dataBytes.add(record.length - old.length);
      return value;
    }
    put(hash, stored, record);
    return record;
  }

  /** Gives the key to a running snapshot, if that has yet to reach it. */
  void beforeChange(int hash, Object stored) {
    if (awaitsSnapshot(hash) && !Records.has(Records.of(stored), Records.SNAPSHOT_DONE)) {
      snapshotSink.accept(new Entry(stored));
      Records.set(Records.of(stored), Records.SNAPSHOT_DONE, true);
    }
  }

  private boolean awaitsSnapshot(int hash) {
    return Integer.toUnsignedLong(hash) >= snapshotCursor;
  }

  void beginSnapshot(Consumer<Entry> sink) {
    snapshotSink = sink;
    snapshotCursor = 0;
  }

  /** Returns whether keys are left. */
  boolean continueSnapshot(int count) {
    snapshotCursor = keys.scan(snapshotCursor, count, this::passInSnapshot);
    if (snapshotCursor == KeyTable.END) {
      snapshotSink = entry -> {};
    }
    return snapshotCursor < KeyTable.END;
  }

  private void passInSnapshot(Object stored) {
    byte[] record = Records.of(stored);
    if (Records.has(record, Records.SNAPSHOT_DONE)) {
      Records.set(record, Records.SNAPSHOT_DONE, false);
    } else {
      snapshotSink.accept(new Entry(stored));
    }
  }
}
