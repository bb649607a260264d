package io.redquake.server.store;

import org.jspecify.annotations.Nullable;

/** A hash, list, set or sorted set. It stays the same object when its encoding converts. */
public abstract sealed class Container extends Value
    permits HashedContainer, ListValue, SortedSetValue {
  /** The container object itself, without what it refers to. */
  static final int OBJECT_BYTES = 32;

  @Override
  public abstract Container copy();

  /** Whether the elements are in one small block, which a scan returns whole. */
  public abstract boolean isCompact();

  /** For prefetching: the pack that most commands read, if there is one. */
  abstract @Nullable Pack pack();

  /** For prefetching: the table of the large encoding, if there is one. */
  abstract @Nullable EntryTable entryTable();

  /** The elements in the order that commands list them. Any change invalidates the cursor. */
  public abstract Cursor cursor();

  /**
   * The elements in an order in which none ever moves to a higher index, so that a scan from the
   * top down meets all that stay.
   */
  public Cursor scanCursor() {
    return cursor();
  }

  /**
   * The elements as they are now, whatever changes later; another thread may read them. A large
   * collection shares its pages with the cursor and copies each when it next writes to it. A large
   * sorted set's elements are not in order of score.
   */
  public abstract Cursor snapshot();
}
