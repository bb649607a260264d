package io.redquake.server.net;

import io.redquake.server.base.HeapBudget;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Large arrays that a request or an overwritten value has left, for the next large request. A new
 * one would be zeroed, and then moved by the collector. I/O threads take from it too.
 */
final class SpareArrays {
  private static final long MAX_BYTES = Math.min(64 << 20, HeapBudget.BUFFER_BYTES / 8);
  private static final int KEPT_SECONDS = 5;

  /** The newest first. */
  private final Deque<byte[]> arrays = new ArrayDeque<>();

  private long bytes;
  private int unusedSeconds;

  /** An array of {@code length} bytes or a little more, with any content; or null. */
  synchronized byte @Nullable [] take(int length) {
    for (Iterator<byte[]> all = arrays.iterator(); all.hasNext(); ) {
      byte[] array = all.next();
      if (array.length >= length && array.length - length <= length / 16) {
        all.remove();
        bytes -= array.length;
        return array;
      }
    }
    return null;
  }

  synchronized void give(byte[] array) {
    if (array.length > Input.LARGE_BYTES && array.length <= MAX_BYTES) {
      arrays.addFirst(array);
      bytes += array.length;
      unusedSeconds = 0;
      while (bytes > MAX_BYTES) {
        bytes -= arrays.removeLast().length;
      }
    }
  }

  /** Once a second. */
  synchronized void tidy() {
    if (++unusedSeconds == KEPT_SECONDS) {
      arrays.clear();
      bytes = 0;
    }
  }
}
