package io.redquake.server.store;

import io.redquake.server.base.Slice;
import io.redquake.server.store.Chunks.Chunk;
import org.jspecify.annotations.Nullable;

/** A list, in {@link Chunks} whose size the settings limit. */
public final class ListValue extends Container {
  /** What Redis's listpack spends on itself and on a short string; the limits count it. */
  private static final int LISTPACK_HEADER_BYTES = 7;

  private static final int LISTPACK_ELEMENT_BYTES = 2;
  private static final int BYTES_WHEN_LIMITED_BY_COUNT = 8192;

  private Chunks chunks = new Chunks();
  private int size;
  private boolean compact = true;

  @Override
  public ValueType type() {
    return ValueType.LIST;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public long heapBytes() {
    return OBJECT_BYTES + chunks.heapBytes();
  }

  @Override
  public String encoding() {
    return compact ? "listpack" : "quicklist";
  }

  @Override
  public boolean isCompact() {
    return compact;
  }

  public void push(boolean atHead, Slice string, EncodingLimits limits) {
    if (size == Integer.MAX_VALUE) {
      throw new OutOfMemoryError("A list cannot hold more than " + size + " elements");
    }
    int at = atHead ? 0 : chunks.count() - 1;
    Chunk chunk = chunks.get(at);
    boolean full = isFull(chunk, string, limits);
    compact &= !full;
    if (full && size > 0) {
      // A long list will fill the new chunk as it did its neighbour.
      Chunk added =
          chunks.count() > 1 && chunk.count() > 1 ? new Chunk(chunk, atHead) : new Chunk();
      added.insert(0, string, 0);
      added.position = chunk.position + (atHead ? -1 : chunk.count());
      chunks.add(atHead ? 0 : at + 1, added);
    } else {
      chunk = chunks.insertInto(at, atHead ? 0 : chunk.count(), string);
      chunk.position -= atHead ? 1 : 0;
    }
    size++;
  }

  /** Inserts an element so that it gets {@code index}. */
  public void insert(int index, Slice string, EncodingLimits limits) {
    if (index == 0 || index == size) {
      push(index == 0, string, limits);
      return;
    }
    int at = chunks.find(index);
    int within = index - chunks.startOf(at);
    if (!isFull(chunks.get(at), string, limits)) {
      chunks.insertInto(at, within, string);
    } else if (within == 0) {
      insertAfterChunk(at - 1, string, limits);
    } else {
      chunks.split(at, within);
      insertAfterChunk(at, string, limits);
    }
    size++;
    chunks.renumber();
  }

  private void insertAfterChunk(int at, Slice string, EncodingLimits limits) {
    compact = false;
    if (!isFull(chunks.get(at), string, limits)) {
      chunks.insertInto(at, chunks.get(at).count(), string);
    } else if (!isFull(chunks.get(at + 1), string, limits)) {
      chunks.insertInto(at + 1, 0, string);
    } else {
      Chunk added = new Chunk();
      added.insert(0, string, 0);
      chunks.add(at + 1, added);
    }
  }

  public void set(int index, Slice string, EncodingLimits limits) {
    int at = chunks.find(index);
    int within = index - chunks.startOf(at);
    int growth = string.length() - chunks.get(at).length(within);
    if (growth > 0 && exceeds(chunks.get(at), growth, 0, limits, 1)) {
      insert(index + 1, string, limits);
      removeRange(index, 1, limits);
      return;
    }
    chunks.replaceIn(at, within, string);
    compactIfSmall(limits);
  }

  public void removeRange(int from, int count, EncodingLimits limits) {
    if (count == 0) {
      return;
    }
    boolean inside = from > 0 && from + count < size;
    int at = chunks.find(from);
    int within = from - chunks.startOf(at);
    int emptiedFrom = chunks.count();
    int emptied = 0;
    for (int left = count; left > 0; at++, within = 0) {
      int taken = Math.min(left, chunks.get(at).count() - within);
      if (taken == chunks.get(at).count() && emptied + 1 < chunks.count()) {
        emptiedFrom = Math.min(emptiedFrom, at);
        emptied++;
      } else {
        chunks.removeFrom(at, within, taken);
      }
      left -= taken;
    }
    size -= count;
    if (emptied > 0) {
      chunks.remove(emptiedFrom, emptied);
    }
    if (inside) {
      chunks.renumber();
    }
    compactIfSmall(limits);
  }

  /** Removes up to {@code limit} elements equal to the given one, and returns their number. */
  public int removeEqual(Slice string, long limit, boolean fromHead, EncodingLimits limits) {
    int removed = 0;
    int step = fromHead ? 1 : -1;
    for (int at = fromHead ? 0 : chunks.count() - 1;
        at >= 0 && at < chunks.count() && removed < limit;
        at += step) {
      int count = chunks.get(at).count();
      for (int left = count; left > 0 && removed < limit; left--) {
        int within = fromHead ? chunks.get(at).count() - left : left - 1;
        if (chunks.get(at).matches(within, string)) {
          chunks.removeFrom(at, within, 1);
          removed++;
        }
      }
    }
    if (removed > 0) {
      size -= removed;
      chunks.removeEmpty();
      chunks.renumber();
      compactIfSmall(limits);
    }
    return removed;
  }

  @Override
  @Nullable Pack pack() {
    return compact ? chunks.get(0) : null;
  }

  @Override
  @Nullable EntryTable entryTable() {
    return null;
  }

  @Override
  public ListValue copy() {
    ListValue copy = new ListValue();
    copy.chunks = chunks.copy();
    copy.size = size;
    copy.compact = compact;
    return copy;
  }

  @Override
  public Cursor cursor() {
    return new Cursor(size) {
      private Chunk chunk = chunks.get(0);
      private int start;

      @Override
      void load(int index) {
        if (index < start || index - start >= chunk.count()) {
          int at = chunks.find(index);
          chunk = chunks.get(at);
          start = chunks.startOf(at);
        }
        chunk.show(index - start, element());
      }
    };
  }

  @Override
  public Cursor snapshot() {
    Pack[] frozen = chunks.freeze();
    // Positions go on changing, so this cursor counts its way from chunk to chunk.
    return new Cursor(size) {
      private int at;
      private int start;

      @Override
      void load(int index) {
        while (index < start) {
          start -= frozen[--at].count();
        }
        while (index - start >= frozen[at].count()) {
          start += frozen[at++].count();
        }
        frozen[at].show(index - start, element());
      }
    };
  }

  private static boolean isFull(Chunk chunk, Slice string, EncodingLimits limits) {
    return exceeds(chunk, string.length(), 1, limits, 1);
  }

  /** Whether a chunk with so much more is over {@code 1 / divisor} of the limit. */
  private static boolean exceeds(
      Chunk chunk, int moreBytes, int moreElements, EncodingLimits limits, int divisor) {
    long limit = limits.listMaxListpackSize.get();
    long elements = (long) chunk.count() + moreElements;
    long bytes =
        LISTPACK_HEADER_BYTES + elements * LISTPACK_ELEMENT_BYTES + chunk.usedBytes() + moreBytes;
    if (limit < 0) {
      return bytes * divisor > 2048L << Math.min(5, -limit);
    }
    return bytes * divisor > BYTES_WHEN_LIMITED_BY_COUNT || elements * divisor > Math.max(1, limit);
  }

  private void compactIfSmall(EncodingLimits limits) {
    if (!compact && chunks.count() == 1 && !exceeds(chunks.get(0), 0, 0, limits, 2)) {
      chunks.layOut(0);
      compact = true;
    }
  }
}
