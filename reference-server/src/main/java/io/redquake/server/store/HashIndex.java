package io.redquake.server.store;

import static java.util.Objects.requireNonNull;

import io.redquake.server.base.Slice;
import org.jspecify.annotations.Nullable;

/**
 * Finds an entry's position from its key's hash, by linear probing. A slot holds the whole hash, so
 * resizing reads no entry, and each operation moves a few slots until the old array is drained.
 */
final class HashIndex {
  private static final int OBJECT_BYTES = 24;
  private static final int MIN_CAPACITY = 8;
  private static final int MAX_CAPACITY = 1 << 30;
  private static final int SLOTS_PER_STEP = 64;
  private static final long EMPTY = 0;

  /** In the old array: moved or removed, but a probe goes on past it. */
  private static final long GONE = -1;

  private long[] slots;
  private long @Nullable [] old;
  private int drained;
  private int size;

  HashIndex(int expectedSize) {
    long wanted = Math.clamp(expectedSize * 4L / 3 + 1, MIN_CAPACITY, MAX_CAPACITY);
    slots = new long[(int) Long.highestOneBit(2 * wanted - 1)];
  }

  long heapBytes() {
    long capacity = slots.length + (old == null ? 0L : old.length);
    return OBJECT_BYTES + HeapSizes.array(capacity * Long.BYTES);
  }

  boolean isResizing() {
    return old != null;
  }

  /** The position of the key in {@code table}, or -1. */
  int find(EntryTable table, Slice key, int hash) {
    int position = probe(slots, table, key, hash);
    if (old == null) {
      return position;
    }
    if (position < 0) {
      position = probe(old, table, key, hash);
    }
    step();
    return position;
  }

  int touch(int hash) {
    return (int) slots[hash & (slots.length - 1)];
  }

  /** The position of the first entry with this hash, or -1. It leaves the old array out. */
  int likelyPosition(int hash) {
    int mask = slots.length - 1;
    int at = hash & mask;
    while (slots[at] != EMPTY && hashOf(slots[at]) != hash) {
      at = (at + 1) & mask;
    }
    return positionOf(slots[at]);
  }

  /** Makes room for one more, so that {@link #add} cannot fail. */
  void reserveOne() {
    step();
    if (old == null && size >= slots.length / 4 * 3) {
      if (slots.length == MAX_CAPACITY) {
        throw new OutOfMemoryError("A collection cannot hold more than " + size + " elements");
      }
      resize(slots.length * 2);
    }
  }

  void add(int hash, int position) {
    place(slot(hash, position));
    size++;
  }

  void move(int hash, int from, int to) {
    int at = indexOf(slots, slot(hash, from));
    if (at >= 0) {
      slots[at] = slot(hash, to);
    } else {
      long[] previous = requireNonNull(old);
      previous[indexOf(previous, slot(hash, from))] = slot(hash, to);
    }
  }

  void remove(int hash, int position) {
    int at = indexOf(slots, slot(hash, position));
    if (at >= 0) {
      closeGap(at);
    } else {
      long[] previous = requireNonNull(old);
      previous[indexOf(previous, slot(hash, position))] = GONE;
    }
    size--;
  }

  void shrinkIfSparse() {
    step();
    if (old == null && size < slots.length / 8 && slots.length > MIN_CAPACITY) {
      resize(slots.length / 2);
    }
  }

  private static int probe(long[] array, EntryTable table, Slice key, int hash) {
    int mask = array.length - 1;
    for (int at = hash & mask; array[at] != EMPTY; at = (at + 1) & mask) {
      long slot = array[at];
      if (hashOf(slot) == hash
          && slot != GONE
          && Entries.hasKey(table.entry(positionOf(slot)), key)) {
        return positionOf(slot);
      }
    }
    return -1;
  }

  private static int indexOf(long[] array, long slot) {
    int mask = array.length - 1;
    for (int at = hashOf(slot) & mask; array[at] != EMPTY; at = (at + 1) & mask) {
      if (array[at] == slot) {
        return at;
      }
    }
    return -1;
  }

  private void place(long slot) {
    int mask = slots.length - 1;
    int at = hashOf(slot) & mask;
    while (slots[at] != EMPTY) {
      at = (at + 1) & mask;
    }
    slots[at] = slot;
  }

  /** Empties a slot, and pulls back those after it whose probes passed through it. */
  private void closeGap(int removed) {
    int mask = slots.length - 1;
    int gap = removed;
    for (int at = (gap + 1) & mask; slots[at] != EMPTY; at = (at + 1) & mask) {
      if (((at - hashOf(slots[at])) & mask) >= ((at - gap) & mask)) {
        slots[gap] = slots[at];
        gap = at;
      }
    }
    slots[gap] = EMPTY;
  }

  private void resize(int capacity) {
    long[] resized = new long[capacity];
    old = slots;
    slots = resized;
    drained = 0;
    step();
  }

  private void step() {
    long[] previous = old;
    if (previous == null) {
      return;
    }
    int end = Math.min(previous.length, drained + SLOTS_PER_STEP);
    for (int at = drained; at < end; at++) {
      if (previous[at] != EMPTY && previous[at] != GONE) {
        place(previous[at]);
        previous[at] = GONE;
      }
    }
    drained = end;
    if (end == previous.length) {
      old = null;
    }
  }

  private static long slot(int hash, int position) {
    return (long) hash << Integer.SIZE | (position + 1);
  }

  private static int hashOf(long slot) {
    return (int) (slot >>> Integer.SIZE);
  }

  private static int positionOf(long slot) {
    return (int) slot - 1;
  }
}
