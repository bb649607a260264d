package io.redquake.server.persist;

import io.redquake.protocol.rdb.RdbKey;
import io.redquake.protocol.rdb.RdbType;
import io.redquake.protocol.rdb.RdbWriter;
import io.redquake.server.base.Slice;
import io.redquake.server.store.AccessTracker;
import io.redquake.server.store.Container;
import io.redquake.server.store.Cursor;
import io.redquake.server.store.Entry;
import io.redquake.server.store.ValueType;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A key as it was at one moment, which another thread can write out once. */
final class SavedKey {
  private static final int OVERHEAD_BYTES = 128;

  /** A large collection shares its pages with its snapshot, and costs little until it changes. */
  private static final int MAX_SNAPSHOT_BYTES = 16 * 1024;

  final int database;
  final byte[] name;
  final ValueType type;
  final long expiryMillis;
  final long idleSeconds;
  final int frequency;

  /** Empty for a collection. */
  final byte[] string;

  final @Nullable Cursor elements;
  final long heapBytes;

  SavedKey(int database, Entry entry, AccessTracker access) {
    this.database = database;
    name = entry.key().toByteArray();
    type = entry.type();
    expiryMillis = entry.expiryMillis();
    boolean byFrequency = access.policy().countsFrequency();
    boolean byRecency = access.policy().name().endsWith("LRU");
    idleSeconds = byRecency ? access.idleSeconds(entry) : RdbKey.ABSENT;
    frequency = byFrequency ? access.frequency(entry) : RdbKey.ABSENT;
    string = entry.string().toByteArray();
    elements = entry.value() instanceof Container container ? container.snapshot() : null;
    long shared = elements == null ? 0 : Math.min(entry.bytesUsed(), MAX_SNAPSHOT_BYTES);
    heapBytes = shared + OVERHEAD_BYTES + name.length + string.length;
  }

  /** The general form of each type. A reader chooses the encoding by its own limits. */
  static RdbType rdbType(ValueType type) {
    return switch (type) {
      case STRING -> RdbType.STRING;
      case LIST -> RdbType.LIST;
      case SET -> RdbType.SET;
      case ZSET -> RdbType.SORTED_SET;
      case HASH -> RdbType.HASH;
    };
  }

  static void writeElements(RdbWriter writer, ValueType type, Cursor elements) throws IOException {
    writer.length(elements.size());
    while (elements.next()) {
      write(writer, elements.element());
      if (type == ValueType.HASH) {
        write(writer, elements.value());
      } else if (type == ValueType.ZSET) {
        writer.score(elements.score());
      }
    }
  }

  static void write(RdbWriter writer, Slice string) throws IOException {
    writer.string(string.bytes(), string.offset(), string.length());
  }
}
