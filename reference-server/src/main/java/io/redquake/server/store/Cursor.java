package io.redquake.server.store;

import io.redquake.server.base.Slice;

/** Stands on one element of a collection, and shows its bytes where they are stored. */
public abstract class Cursor {
  double score = 1;

  private final Slice element = new Slice();
  private final Slice value = new Slice();
  private final int size;
  private int nextIndex;

  Cursor(int size) {
    this.size = size;
  }

  abstract void load(int index);

  public final int size() {
    return size;
  }

  /** Goes to the following element, at first to element 0. Returns false after the last. */
  public final boolean next() {
    if (nextIndex >= size) {
      return false;
    }
    load(nextIndex++);
    return true;
  }

  public final Cursor moveTo(int index) {
    load(index);
    nextIndex = index + 1;
    return this;
  }

  /** A hint that these elements will be read, so that their cache misses can overlap. */
  public void prefetch(int from, int count) {}

  /** The element, member or field. The next move reuses the slice. */
  public final Slice element() {
    return element;
  }

  /** A field's value; empty outside a hash. */
  public final Slice value() {
    return value;
  }

  /** The score in a sorted set; 1 elsewhere. */
  public final double score() {
    return score;
  }
}
