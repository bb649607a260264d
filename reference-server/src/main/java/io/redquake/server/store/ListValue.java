package io.redquake.server.store;

import io.redquake.server.base.Slice;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A list, as a row of {@link Pack}s of bounded size. Each knows the position of its first element
 * on a scale that may wrap around, so a push or pop changes one of them and an index is found by
 * bisection.
 */
public final class ListValue extends Container {
  /** What Redis's listpack spends on itself and on a short string; the limits count it. */
  private static final int LISTPACK_HEADER_BYTES = 7;

  private static final int LISTPACK_ELEMENT_BYTES = 2;
  private static final int BYTES_WHEN_LIMITED_BY_COUNT = 8192;

  private static final class Chunk extends Pack {
    int position;

    /** A snapshot may still read it. */
    boolean shared;

    Chunk() {}

    Chunk(Chunk model, boolean atFront) {
      super(model, atFront);
    }

    Chunk slice(int from, int to) {
      Chunk slice = new Chunk();
      slice.copyFrom(this, from, to);
      slice.position = position + from;
      return slice;
    }
  }

  /** Never without a chunk, and a chunk is empty only if the list is. */
  private Chunk[] chunks = {new Chunk()};

  private int first;
  private int end = 1;
  private int size;
  private long chunkBytes = chunks[0].heapBytes();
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
    return OBJECT_BYTES
        + 16
        + HeapSizes.array((long) chunks.length * HeapSizes.REFERENCE_BYTES)
        + chunkBytes;
  }

  @Override
  public String encoding() {
    return compact ? "listpack" : "quicklist";
  }

  @Override
  public boolean isCompact() {
    return compact;
  }

  public int chunkCount() {
    return end - first;
  }

  public void push(boolean atHead, Slice string, EncodingLimits limits) {
    if (size == Integer.MAX_VALUE) {
      throw new OutOfMemoryError("A list cannot hold more than " + size + " elements");
    }
    int at = atHead ? first : end - 1;
    Chunk chunk = chunks[at];
    if (exceeds(chunk, string.length(), 1, limits, 1)) {
      compact = false;
      if (size > 0) {
        // A long list will fill the new chunk as it did its neighbour.
        Chunk added =
            chunkCount() > 1 && chunk.count() > 1 ? new Chunk(chunk, atHead) : new Chunk();
        added.insert(0, string, 0);
        added.position = chunk.position + (atHead ? -1 : chunk.count());
        insertChunk(atHead ? first : end, added);
        size++;
        return;
      }
    }
    chunk = insertInto(at, atHead ? 0 : chunk.count(), string);
    chunk.position -= atHead ? 1 : 0;
  }

  /** Inserts an element so that it gets {@code index}. */
  public void insert(int index, Slice string, EncodingLimits limits) {
    if (index == 0 || index == size) {
      push(index == 0, string, limits);
      return;
    }
    int at = chunkOf(index);
    int within = index - startOf(at);
    if (!exceeds(chunks[at], string.length(), 1, limits, 1)) {
      insertInto(at, within, string);
    } else {
      compact = false;
      at = within == 0 ? at - 1 : split(at, within);
      if (!exceeds(chunks[at], string.length(), 1, limits, 1)) {
        insertInto(at, chunks[at].count(), string);
      } else if (!exceeds(chunks[at + 1], string.length(), 1, limits, 1)) {
        insertInto(at + 1, 0, string);
      } else {
        Chunk added = new Chunk();
        added.insert(0, string, 0);
        insertChunk(at + 1, added);
        size++;
      }
    }
    renumber();
  }

  public void set(int index, Slice string, EncodingLimits limits) {
    int at = chunkOf(index);
    int within = index - startOf(at);
    int growth = string.length() - chunks[at].length(within);
    if (growth > 0 && exceeds(chunks[at], growth, 0, limits, 1)) {
      insert(index + 1, string, limits);
      removeRange(index, 1, limits);
      return;
    }
    Chunk chunk = writable(at);
    long before = chunk.heapBytes();
    chunk.replace(within, string);
    chunkBytes += chunk.heapBytes() - before;
    compactIfSmall(limits);
  }

  public void removeRange(int from, int count, EncodingLimits limits) {
    if (count == 0) {
      return;
    }
    boolean inside = from > 0 && from + count < size;
    int at = chunkOf(from);
    int within = from - startOf(at);
    int emptiedFrom = end;
    int emptied = 0;
    for (int left = count; left > 0; at++, within = 0) {
      int taken = Math.min(left, chunks[at].count() - within);
      if (taken == chunks[at].count() && emptied + 1 < chunkCount()) {
        emptiedFrom = Math.min(emptiedFrom, at);
        emptied++;
      } else {
        removeFrom(at, within, taken);
      }
      left -= taken;
    }
    size -= count;
    if (emptied > 0) {
      removeChunks(emptiedFrom, emptied);
    }
    if (inside) {
      renumber();
    }
    compactIfSmall(limits);
  }

  /** Removes up to {@code limit} elements equal to the given one, and returns their number. */
  public int removeEqual(Slice string, long limit, boolean fromHead, EncodingLimits limits) {
    int removed = 0;
    int step = fromHead ? 1 : -1;
    for (int at = fromHead ? first : end - 1;
        at >= first && at < end && removed < limit;
        at += step) {
      int count = chunks[at].count();
      for (int left = count; left > 0 && removed < limit; left--) {
        int within = fromHead ? chunks[at].count() - left : left - 1;
        if (chunks[at].matches(within, string)) {
          removeFrom(at, within, 1);
          removed++;
        }
      }
    }
    if (removed > 0) {
      size -= removed;
      dropEmptyChunks();
      renumber();
      compactIfSmall(limits);
    }
    return removed;
  }

  @Override
  @Nullable Pack pack() {
    return compact ? chunks[first] : null;
  }

  @Override
  @Nullable EntryTable entryTable() {
    return null;
  }

  @Override
  public ListValue copy() {
    ListValue copy = new ListValue();
    copy.chunks = new Chunk[chunkCount()];
    copy.chunkBytes = 0;
    for (int at = first; at < end; at++) {
      Chunk chunk = chunks[at].slice(0, chunks[at].count());
      copy.chunks[at - first] = chunk;
      copy.chunkBytes += chunk.heapBytes();
    }
    copy.end = chunkCount();
    copy.size = size;
    copy.compact = compact;
    return copy;
  }

  @Override
  public Cursor cursor() {
    return new Cursor(size) {
      private Chunk chunk = chunks[first];
      private int start;

      @Override
      void load(int index) {
        if (index < start || index - start >= chunk.count()) {
          int at = chunkOf(index);
          chunk = chunks[at];
          start = startOf(at);
        }
        chunk.show(index - start, element());
      }
    };
  }

  @Override
  public Cursor snapshot() {
    Chunk[] frozen = Arrays.copyOfRange(chunks, first, end);
    for (Chunk chunk : frozen) {
      chunk.shared = true;
    }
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
    if (!compact && chunkCount() == 1 && !exceeds(chunks[first], 0, 0, limits, 2)) {
      chunks = new Chunk[] {chunks[first]};
      first = 0;
      end = 1;
      compact = true;
    }
  }

  private int startOf(int at) {
    return chunks[at].position - chunks[first].position;
  }

  private int chunkOf(int index) {
    int low = first;
    int high = end - 1;
    if (index < chunks[low].count()) {
      return low;
    }
    if (index >= startOf(high)) {
      return high;
    }
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (startOf(middle) <= index) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  private Chunk writable(int at) {
    if (chunks[at].shared) {
      replaceChunk(at, chunks[at].slice(0, chunks[at].count()));
    }
    return chunks[at];
  }

  private void replaceChunk(int at, Chunk chunk) {
    chunkBytes += chunk.heapBytes() - chunks[at].heapBytes();
    chunks[at] = chunk;
  }

  private Chunk insertInto(int at, int within, Slice string) {
    Chunk chunk = writable(at);
    long before = chunk.heapBytes();
    chunk.insert(within, string, 0);
    chunkBytes += chunk.heapBytes() - before;
    size++;
    return chunk;
  }

  private void removeFrom(int at, int within, int count) {
    Chunk chunk = writable(at);
    long before = chunk.heapBytes();
    chunk.remove(within, count);
    chunk.position += within == 0 ? count : 0;
    chunkBytes += chunk.heapBytes() - before;
  }

  /** Cuts a chunk in two and returns where the first part now is. */
  private int split(int at, int within) {
    Chunk whole = chunks[at];
    Chunk head = whole.slice(0, within);
    int ordinal = at - first;
    insertChunk(at + 1, whole.slice(within, whole.count()));
    replaceChunk(first + ordinal, head);
    return first + ordinal;
  }

  private void insertChunk(int before, Chunk chunk) {
    int ordinal = before - first;
    if (ordinal == 0 ? first == 0 : end == chunks.length) {
      int spare = chunkCount() / 2 + 1;
      Chunk[] centred = new Chunk[chunkCount() + 2 * spare];
      System.arraycopy(chunks, first, centred, spare, chunkCount());
      chunks = centred;
      end = spare + chunkCount();
      first = spare;
    }
    if (ordinal == 0) {
      first--;
    } else {
      System.arraycopy(chunks, first + ordinal, chunks, first + ordinal + 1, end - first - ordinal);
      end++;
    }
    chunks[first + ordinal] = chunk;
    chunkBytes += chunk.heapBytes();
  }

  private void removeChunks(int from, int count) {
    for (int at = from; at < from + count; at++) {
      chunkBytes -= chunks[at].heapBytes();
    }
    if (from == first) {
      Arrays.fill(chunks, first, first + count, null);
      first += count;
    } else {
      System.arraycopy(chunks, from + count, chunks, from, end - from - count);
      Arrays.fill(chunks, end - count, end, null);
      end -= count;
    }
  }

  private void dropEmptyChunks() {
    int kept = first;
    for (int at = first; at < end; at++) {
      if (chunks[at].count() > 0) {
        Chunk displaced = chunks[kept];
        chunks[kept++] = chunks[at];
        chunks[at] = displaced;
      }
    }
    kept = Math.max(kept, first + 1);
    removeChunks(kept, end - kept);
  }

  private void renumber() {
    for (int at = first + 1; at < end; at++) {
      chunks[at].position = chunks[at - 1].position + chunks[at - 1].count();
    }
  }
}
