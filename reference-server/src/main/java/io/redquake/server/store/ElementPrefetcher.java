package io.redquake.server.store;

import static java.util.Objects.requireNonNull;

/**
 * The second half of {@link Prefetcher}: follows the keys that hold collections down to the element
 * that each request names. Every level is one short loop over all requests, so that its cache
 * misses overlap.
 */
public final class ElementPrefetcher {
  /** The requests of a pipeline, by number. */
  public interface Requests {
    /** The {@code Slice.hashCode()} of a request's third word, or of its last. */
    int hashOfWord(int request, boolean last);
  }

  private static final int CAPACITY = 64;

  private static final Container[] NONE = {};

  /** New for each pipeline, since storing references in an old array costs the collector more. */
  private Container[] containers = NONE;

  private final int[] requestNumbers = new int[CAPACITY];
  private final int[] hashes = new int[CAPACITY];
  private int count;

  void add(Container container, int request) {
    if (count == 0) {
      containers = new Container[CAPACITY];
    }
    if (count < CAPACITY) {
      containers[count] = container;
      requestNumbers[count++] = request;
    }
  }

  /** Forgets what was added, and returns a number that depends on all loads. */
  int run(Requests requests) {
    if (count == 0) {
      return 0;
    }
    int sum = 0;
    int large = 0;
    for (int i = 0; i < count; i++) {
      Pack pack = containers[i].pack();
      sum += pack == null ? 0 : pack.count();
    }
    for (int i = 0; i < count; i++) {
      Container container = containers[i];
      Pack pack = container.pack();
      if (pack != null) {
        sum += pack.touch();
      } else if (container.entryTable() != null) {
        // A member comes last in ZADD and ZINCRBY, and a field right after the key.
        hashes[large] = requests.hashOfWord(requestNumbers[i], !(container instanceof HashValue));
        containers[large++] = container;
      }
    }
    sum += touchTables(large);
    containers = NONE;
    count = 0;
    return sum;
  }

  private int touchTables(int tables) {
    int sum = 0;
    for (int i = 0; i < tables; i++) {
      sum += table(i).touchIndex(hashes[i]);
    }
    int[] positions = requestNumbers;
    for (int i = 0; i < tables; i++) {
      positions[i] = table(i).likelyPosition(hashes[i]);
    }
    for (int i = 0; i < tables; i++) {
      sum += positions[i] < 0 ? 0 : table(i).touchPage(positions[i]);
    }
    for (int i = 0; i < tables; i++) {
      sum += positions[i] < 0 ? 0 : table(i).touchEntry(positions[i]);
    }
    return sum;
  }

  private EntryTable table(int index) {
    return requireNonNull(containers[index].entryTable());
  }
}
