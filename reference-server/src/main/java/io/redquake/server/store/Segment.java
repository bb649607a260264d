package io.redquake.server.store;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a {@link KeyTable} whose hashes share their first {@code depth} bits, by linear
 * probing. The bits that follow give the home slot, so slots are nearly in the order of hashes.
 */
final class Segment {
  static final int MIN_SLOTS = 8;
  static final int MAX_SLOTS = 1 << 14;

  final int depth;

  /** Zero marks a free slot. */
  final int[] hashes;

  final @Nullable Object[] entries;
  int size;
  private final int shift;

  Segment(int depth, int slots) {
    this.depth = depth;
    hashes = new int[slots];
    entries = new Object[slots];
    shift = Integer.numberOfLeadingZeros(slots - 1);
  }

  /** The number of slots in which {@code size} keys fill no more than half. */
  static int slotsFor(int size) {
    return Math.clamp(4L * Integer.highestOneBit(size), MIN_SLOTS, MAX_SLOTS);
  }

  int home(int hash) {
    return (hash << depth) >>> shift;
  }

  boolean isFull() {
    return size >= hashes.length - (hashes.length >> 2);
  }

  long heapBytes() {
    return 64 + 8L * hashes.length;
  }

  /** How many hash values the segment covers. */
  long span() {
    return 1L << (Integer.SIZE - depth);
  }

  /** The first slot with this hash, or a free one. */
  int probe(int hash) {
    int mask = hashes.length - 1;
    int slot = home(hash) & mask;
    while (hashes[slot] != hash && hashes[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  @Nullable Object find(int hash, byte[] key, int offset, int length) {
    int mask = hashes.length - 1;
    for (int slot = home(hash) & mask; hashes[slot] != 0; slot = (slot + 1) & mask) {
      if (hashes[slot] == hash) {
        Object stored = entries[slot];
        if (stored != null && Records.hasKey(Records.of(stored), key, offset, length)) {
          return stored;
        }
      }
    }
    return null;
  }

  /** The slot of something that the segment holds. */
  @SuppressWarnings("ReferenceEquality")
  int slotOf(int hash, Object stored) {
    int slot = home(hash);
    while (entries[slot] != stored) {
      if (hashes[slot] == 0) {
        throw new IllegalStateException("The key is not in the table");
      }
      slot = (slot + 1) & (hashes.length - 1);
    }
    return slot;
  }

  void add(int hash, Object stored) {
    int slot = home(hash);
    while (hashes[slot] != 0) {
      slot = (slot + 1) & (hashes.length - 1);
    }
    hashes[slot] = hash;
    entries[slot] = stored;
    size++;
  }

  /** Closes the gap with later keys, so that no probe ends early and no tombstone is needed. */
  void remove(int slot) {
    int mask = hashes.length - 1;
    int gap = slot;
    for (int next = (gap + 1) & mask; hashes[next] != 0; next = (next + 1) & mask) {
      if (((next - home(hashes[next])) & mask) >= ((next - gap) & mask)) {
        hashes[gap] = hashes[next];
        entries[gap] = entries[next];
        gap = next;
      }
    }
    hashes[gap] = 0;
    entries[gap] = null;
    size--;
  }

  /** Adds each key to {@code low} or {@code high}, by the first bit after the shared ones. */
  void copyTo(Segment low, Segment high) {
    for (int slot = 0; slot < hashes.length; slot++) {
      Object stored = entries[slot];
      if (stored != null) {
        (hashes[slot] << depth < 0 ? high : low).add(hashes[slot], stored);
      }
    }
  }

  /** Visits the keys whose hashes, unsigned, are in {@code [from, to)}, a part of this segment. */
  void visit(long from, long to, Consumer<Object> visitor) {
    int first = home((int) from);
    int last = home((int) (to - 1));
    int mask = hashes.length - 1;
    for (int i = first; i - first <= mask && (i <= last || hashes[i & mask] != 0); i++) {
      long hash = Integer.toUnsignedLong(hashes[i & mask]);
      Object stored = entries[i & mask];
      if (stored != null && hash >= from && hash < to) {
        visitor.accept(stored);
      }
    }
  }
}
