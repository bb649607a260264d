package io.redquake.server.store;

import org.jspecify.annotations.Nullable;

/**
 * What hashes and sets share: a {@link Pack} while they are small, and then an {@link EntryTable}.
 */
public abstract sealed class HashedContainer extends Container permits HashValue, SetValue {
  @Nullable Pack pack;
  @Nullable EntryTable table;

  @Override
  public final boolean isCompact() {
    return table == null;
  }

  @Override
  public final Cursor snapshot() {
    return table != null ? table.snapshot() : copy().cursor();
  }

  @Override
  final @Nullable Pack pack() {
    return pack;
  }

  @Override
  final @Nullable EntryTable entryTable() {
    return table;
  }

  final void copyTo(HashedContainer copy) {
    copy.pack = pack == null ? null : pack.copy();
    copy.table = table == null ? null : table.copy();
  }

  /** Each element keeps its index. */
  void convertToTable(int expectedSize) {
    EntryTable converted = new EntryTable(Math.max(size(), expectedSize), false);
    for (Cursor at = cursor(); at.next(); ) {
      byte[] entry = Entries.create(at.element(), at.value());
      converted.add(entry, Entries.hash(entry));
    }
    table = converted;
    pack = null;
  }
}
