package io.redquake.server.store;

import org.jspecify.annotations.Nullable;

/**
 * Brings the keys of a pipeline into the processor's cache before its commands run. Java has no
 * prefetch instruction, but the loads of a short loop do not wait for each other, so their misses
 * overlap where one command after another would take them in turn.
 */
public final class Prefetcher {
  private static final int CAPACITY = 256;
  private static final int LINE_BYTES = 64;

  /** The index that lies a whole line after the start of an array's header. */
  private static final int SECOND_LINE = LINE_BYTES - 12;

  /** From here on the processor sees the stride of a copy by itself. */
  private static final int MAX_TOUCHED_BYTES = 18 * LINE_BYTES;

  private final int[] hashes = new int[CAPACITY];
  private final int[] slots = new int[CAPACITY];
  private final int[] requestNumbers = new int[CAPACITY];
  private final ElementPrefetcher elements = new ElementPrefetcher();
  private int count;

  /** Keeps the compiler from dropping the loads. */
  @SuppressWarnings("UnusedVariable")
  private int sink;

  public void add(Database database, byte[] key, int offset, int length, int request) {
    if (count < CAPACITY) {
      requestNumbers[count] = request;
      hashes[count++] = database.contents.keys.hash(key, offset, length);
    }
  }

  /**
   * Touches the slots of the keys that were added, then what they hold, and forgets them. The
   * processor looks only a few hundred instructions ahead, so a loop that misses does nothing else.
   */
  public void run(Database database, ElementPrefetcher.Requests requests) {
    KeyTable table = database.contents.keys;
    int sum = touchSlots(table);
    for (int i = 0; i < count; i++) {
      slots[i] = table.segment(hashes[i]).probe(hashes[i]);
    }
    sum += touchHeads(table);
    for (int i = 0; i < count; i++) {
      Object stored = table.segment(hashes[i]).entries[slots[i]];
      sum += touch(stored);
      if (stored instanceof Container container) {
        elements.add(container, requestNumbers[i]);
      }
    }
    sink = sum + elements.run(requests);
    count = 0;
  }

  @SuppressWarnings("ReferenceEquality")
  private int touchSlots(KeyTable table) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
      Segment segment = table.segment(hashes[i]);
      int slot = segment.home(hashes[i]);
      // Never true, and so never mispredicted, as a test for null would be.
      sum += segment.hashes[slot] + (segment.entries[slot] == this ? 1 : 0);
    }
    return sum;
  }

  /** With a constant index, the second line's load need not wait for the length in the first. */
  private int touchHeads(KeyTable table) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
      if (table.segment(hashes[i]).entries[slots[i]] instanceof byte[] record
          && record.length > SECOND_LINE) {
        sum += record[SECOND_LINE];
      }
    }
    return sum;
  }

  private static int touch(@Nullable Object stored) {
    if (stored == null) {
      return 0;
    }
    byte[] record = Records.of(stored);
    int last = Math.min(record.length, MAX_TOUCHED_BYTES) - 1;
    int sum = record[last];
    for (int at = last - LINE_BYTES; at > 0; at -= LINE_BYTES) {
      sum += record[at];
    }
    return sum;
  }
}
