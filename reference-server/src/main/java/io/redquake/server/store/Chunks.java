package io.redquake.server.store;

import io.redquake.server.base.Slice;
import java.util.Arrays;

/**
 * A list's row of {@link Pack}s, with room to grow at both ends. Each knows the position of its
 * first element on a scale that may wrap around, so a push or pop changes one of them and an index
 * is found by bisection. There is always a chunk, and one is empty only if the list is.
 */
final class Chunks {
  static final class Chunk extends Pack {
    int position;

    /** A snapshot may still read it. */
    private boolean shared;

    Chunk() {}

    Chunk(Chunk model, boolean atFront) {
      super(model, atFront);
    }

    private Chunk slice(int from, int to) {
      Chunk slice = new Chunk();
      slice.copyFrom(this, from, to);
      slice.position = position + from;
      return slice;
    }
  }

  private static final int OBJECT_BYTES = 24;

  private Chunk[] row = {new Chunk()};
  private int first;
  private int count = 1;
  private long chunkBytes = row[0].heapBytes();

  int count() {
    return count;
  }

  long heapBytes() {
    return OBJECT_BYTES
        + HeapSizes.array((long) row.length * HeapSizes.REFERENCE_BYTES)
        + chunkBytes;
  }

  /** To read, or to set its position. */
  Chunk get(int at) {
    return row[first + at];
  }

  /** The index in the list of a chunk's first element. */
  int startOf(int at) {
    return get(at).position - get(0).position;
  }

  /** The chunk that has the element at an index of the list. */
  int find(int index) {
    int low = 0;
    int high = count - 1;
    if (index < get(low).count()) {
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

  Chunk insertInto(int at, int within, Slice string) {
    Chunk chunk = writable(at);
    long before = chunk.heapBytes();
    chunk.insert(within, string, 0);
    chunkBytes += chunk.heapBytes() - before;
    return chunk;
  }

  void replaceIn(int at, int within, Slice string) {
    Chunk chunk = writable(at);
    long before = chunk.heapBytes();
    chunk.replace(within, string);
    chunkBytes += chunk.heapBytes() - before;
  }

  void removeFrom(int at, int within, int strings) {
    Chunk chunk = writable(at);
    long before = chunk.heapBytes();
    chunk.remove(within, strings);
    chunk.position += within == 0 ? strings : 0;
    chunkBytes += chunk.heapBytes() - before;
  }

  /** Cuts a chunk in two. */
  void split(int at, int within) {
    Chunk whole = get(at);
    Chunk head = whole.slice(0, within);
    add(at + 1, whole.slice(within, whole.count()));
    replace(at, head);
  }

  void add(int at, Chunk chunk) {
    if (at == 0 ? first == 0 : first + count == row.length) {
      layOut(count / 2 + 1);
    }
    if (at == 0) {
      first--;
    } else {
      System.arraycopy(row, first + at, row, first + at + 1, count - at);
    }
    row[first + at] = chunk;
    count++;
    chunkBytes += chunk.heapBytes();
  }

  void remove(int from, int chunks) {
    for (int at = from; at < from + chunks; at++) {
      chunkBytes -= get(at).heapBytes();
    }
    count -= chunks;
    if (from == 0) {
      Arrays.fill(row, first, first + chunks, null);
      first += chunks;
    } else {
      System.arraycopy(row, first + from + chunks, row, first + from, count - from);
      Arrays.fill(row, first + count, first + count + chunks, null);
    }
  }

  void removeEmpty() {
    int kept = 0;
    for (int at = 0; at < count; at++) {
      Chunk chunk = get(at);
      if (chunk.count() > 0) {
        row[first + at] = get(kept);
        row[first + kept++] = chunk;
      }
    }
    kept = Math.max(kept, 1);
    remove(kept, count - kept);
  }

  /** Must follow a change to the number of elements anywhere but at the ends of the list. */
  void renumber() {
    for (int at = 1; at < count; at++) {
      get(at).position = get(at - 1).position + get(at - 1).count();
    }
  }

  /** Moves to an array with so many free places at each end. */
  void layOut(int spare) {
    Chunk[] centred = new Chunk[count + 2 * spare];
    System.arraycopy(row, first, centred, spare, count);
    row = centred;
    first = spare;
  }

  Chunks copy() {
    Chunks copy = new Chunks();
    copy.row = new Chunk[count];
    copy.count = count;
    copy.chunkBytes = 0;
    for (int at = 0; at < count; at++) {
      copy.row[at] = get(at).slice(0, get(at).count());
      copy.chunkBytes += copy.row[at].heapBytes();
    }
    return copy;
  }

  /** The chunks as they are now. Their elements will stay so, but not their positions. */
  Pack[] freeze() {
    Chunk[] frozen = Arrays.copyOfRange(row, first, first + count);
    for (Chunk chunk : frozen) {
      chunk.shared = true;
    }
    return frozen;
  }

  private Chunk writable(int at) {
    if (get(at).shared) {
      replace(at, get(at).slice(0, get(at).count()));
    }
    return get(at);
  }

  private void replace(int at, Chunk chunk) {
    chunkBytes += chunk.heapBytes() - get(at).heapBytes();
    row[first + at] = chunk;
  }
}
