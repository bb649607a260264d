package io.redquake.server.store;

import io.redquake.server.base.Hashing;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Keys by extendible hashing: the first bits of a hash choose a {@link Segment}, and growing or
 * shrinking rebuilds one segment, so no step takes longer as the table grows. A scan goes through
 * the hash values in order, which no resize disturbs.
 */
final class KeyTable {
  /** One more than the greatest cursor. */
  static final long END = 1L << Integer.SIZE;

  private static final int RANDOM_TRIES = 256;

  private final long seed;
  private Segment[] directory = {new Segment(0, Segment.MIN_SLOTS)};
  private int directoryShift = Integer.SIZE;
  private final ByteCount heapBytes;
  private int size;

  /** Tables filled in each other's order need different seeds, or their keys would cluster. */
  KeyTable(long seed, ByteCount heapBytes) {
    this.heapBytes = heapBytes;
    heapBytes.add(directory[0].heapBytes());
    this.seed = seed;
  }

  int size() {
    return size;
  }

  int hash(byte[] key, int offset, int length) {
    return Hashing.hash(seed, key, offset, length) | 1;
  }

  int hashOf(byte[] record) {
    return hash(record, Records.KEY_OFFSET, Records.keyLength(record));
  }

  Segment segment(int hash) {
    return directory[index(hash)];
  }

  private int index(int hash) {
    return (int) (Integer.toUnsignedLong(hash) >>> directoryShift);
  }

  @Nullable Object find(int hash, byte[] key, int offset, int length) {
    return segment(hash).find(hash, key, offset, length);
  }

  /** Makes room, so that the next {@link #add} of this hash cannot run out of memory. */
  void reserve(int hash) {
    while (segment(hash).isFull()) {
      grow(hash);
    }
  }

  /** Adds a key that the table lacks. */
  void add(int hash, Object stored) {
    reserve(hash);
    segment(hash).add(hash, stored);
    size++;
  }

  void replace(int hash, Object stored, Object replacement) {
    Segment segment = segment(hash);
    segment.entries[segment.slotOf(hash, stored)] = replacement;
  }

  void remove(int hash, Object stored) {
    Segment segment = segment(hash);
    segment.remove(segment.slotOf(hash, stored));
    size--;
    if (segment.size <= segment.hashes.length >> 4) {
      shrink(hash);
    }
  }

  private void grow(int hash) {
    Segment full = segment(hash);
    if (full.hashes.length < Segment.MAX_SLOTS) {
      rebuild(hash, new Segment(full.depth, 2 * full.hashes.length));
      return;
    }
    Segment low = new Segment(full.depth + 1, Segment.MAX_SLOTS);
    Segment high = new Segment(full.depth + 1, Segment.MAX_SLOTS);
    if (full.depth == Integer.SIZE - directoryShift) {
      Segment[] doubled = new Segment[2 * directory.length];
      for (int i = 0; i < doubled.length; i++) {
        doubled[i] = directory[i / 2];
      }
      directory = doubled;
      directoryShift--;
    }
    full.copyTo(low, high);
    int bit = Integer.MIN_VALUE >>> full.depth;
    install(hash & ~bit, low);
    install(hash | bit, high);
    heapBytes.add(high.heapBytes());
  }

  private void shrink(int hash) {
    Segment sparse = segment(hash);
    if (sparse.hashes.length > Segment.MIN_SLOTS) {
      rebuild(hash, new Segment(sparse.depth, Segment.slotsFor(sparse.size)));
    }
    while (sparse.depth > 0) {
      sparse = segment(hash);
      Segment sibling = segment(hash ^ (Integer.MIN_VALUE >>> (sparse.depth - 1)));
      int together = sparse.size + sibling.size;
      if (sibling.depth != sparse.depth || together > Segment.MAX_SLOTS >> 4) {
        return;
      }
      Segment merged = new Segment(sparse.depth - 1, Segment.slotsFor(together));
      sibling.copyTo(merged, merged);
      heapBytes.add(-sibling.heapBytes());
      rebuild(hash, merged);
      sparse = merged;
    }
  }

  private void rebuild(int hash, Segment replacement) {
    Segment old = segment(hash);
    old.copyTo(replacement, replacement);
    install(hash, replacement);
    heapBytes.add(replacement.heapBytes() - old.heapBytes());
  }

  private void install(int hash, Segment segment) {
    int places = directory.length >> segment.depth;
    int first = index(hash) & -places;
    Arrays.fill(directory, first, first + places, segment);
  }

  /**
   * Visits about {@code count} keys from {@code cursor} on, all in one segment, and returns where
   * to go on, or {@link #END}. The visitor must not change the table.
   */
  long scan(long cursor, int count, Consumer<Object> visitor) {
    Segment segment = segment((int) cursor);
    long span = segment.span();
    long end = (cursor & -span) + span;
    if (count < segment.size) {
      end = Math.min(end, cursor + Math.max(1, span * count / segment.size));
    }
    segment.visit(cursor, end, visitor);
    return end;
  }

  @Nullable Object random(RandomGenerator random) {
    for (int i = 0; i < RANDOM_TRIES && size > 0; i++) {
      int hash = random.nextInt();
      Segment segment = segment(hash);
      Object stored = segment.entries[segment.home(hash)];
      if (stored != null) {
        return stored;
      }
    }
    return size == 0 ? null : first();
  }

  private @Nullable Object first() {
    for (Segment segment : directory) {
      for (int slot = 0; segment.size > 0 && slot < segment.entries.length; slot++) {
        if (segment.entries[slot] != null) {
          return segment.entries[slot];
        }
      }
    }
    return null;
  }
}
