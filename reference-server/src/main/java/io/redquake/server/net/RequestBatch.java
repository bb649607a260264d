package io.redquake.server.net;

import io.redquake.protocol.resp.Decimals;
import io.redquake.server.base.Hashing;
import io.redquake.server.dispatch.Arguments;
import io.redquake.server.dispatch.Command;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Dispatcher;
import io.redquake.server.store.Database;
import io.redquake.server.store.ElementPrefetcher;
import io.redquake.server.store.Prefetcher;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Requests of one pipeline that are parsed but have not run, as ranges of the input. */
final class RequestBatch implements ElementPrefetcher.Requests {
  static final int CAPACITY = 64;

  private static final int KEPT_BOUNDS = 16 * 1024;
  private static final int MAX_PREFETCHED_WORDS = 256;
  private static final byte[] NOTHING = {};

  private final int[] firstBounds = new int[CAPACITY + 1];
  private final int[] inputStarts = new int[CAPACITY + 1];
  private final @Nullable Command[] commands = new Command[CAPACITY];
  private final Arguments view = new Arguments();
  private byte[] buffer = NOTHING;
  private int[] bounds = new int[64];
  private int boundsUsed;
  private int size;
  private @Nullable String error;

  @SuppressWarnings("ReferenceEquality")
  void clear(byte[] input, int from) {
    if (buffer != input) {
      buffer = input;
    }
    inputStarts[0] = from;
    boundsUsed = 0;
    size = 0;
    error = null;
  }

  /** Lets go of arrays that may be large. */
  void release() {
    clear(NOTHING, 0);
    view.release();
    if (bounds.length > KEPT_BOUNDS) {
      bounds = new int[KEPT_BOUNDS];
    }
  }

  void addWord(int offset, int length) {
    if (boundsUsed == bounds.length) {
      bounds = Arrays.copyOf(bounds, 2 * boundsUsed);
    }
    bounds[boundsUsed++] = offset;
    bounds[boundsUsed++] = length;
  }

  /** Forgets the words of the request that has not ended. */
  void forgetWords() {
    boundsUsed = firstBounds[size];
  }

  /** Words with their quotes taken off have a buffer of their own, and so a batch of their own. */
  void addInline(Arguments words) {
    buffer = words.buffer();
    for (int i = 0; i < words.count(); i++) {
      addWord(words.offset(i), words.length(i));
    }
  }

  /** A request without words is passed over. */
  void endRequest(int inputEnd) {
    if (boundsUsed > firstBounds[size]) {
      firstBounds[++size] = boundsUsed;
    }
    inputStarts[size] = inputEnd;
  }

  void fail(String reply) {
    error = reply;
  }

  @Nullable String error() {
    return error;
  }

  int size() {
    return size;
  }

  /** Where in the input a request starts; for {@link #size()}, where the last one ends. */
  int inputStart(int index) {
    return inputStarts[index];
  }

  void load(int index, Arguments target) {
    target.wrap(buffer, bounds, firstBounds[index], wordCount(index));
  }

  @Nullable Command command(int index) {
    return commands[index];
  }

  /** Whether a request is short, and the next has the same command. */
  boolean repeats(int index) {
    return index + 1 < size
        && commands[index] == commands[index + 1]
        && inputStarts[index + 1] - inputStarts[index] <= Dispatcher.BRIEF_BYTES;
  }

  void findCommands(CommandTable table) {
    for (int i = 0; i < size; i++) {
      load(i, view);
      Command command = table.find(view);
      if (commands[i] != command) {
        commands[i] = command;
      }
    }
  }

  void prefetchKeys(Prefetcher prefetcher, Database database) {
    for (int i = 0; i < size; i++) {
      Command command = commands[i];
      if (command == null) {
        continue;
      }
      if (command.firstKey() == 0) {
        addCountedKeys(prefetcher, database, i, command.keyCountIndex());
        continue;
      }
      int words = Math.min(wordCount(i), MAX_PREFETCHED_WORDS);
      int last = command.lastKey() < 0 ? words - 1 : Math.min(command.lastKey(), words - 1);
      for (int key = command.firstKey(); key <= last; key += command.keyStep()) {
        int at = firstBounds[i] + 2 * key;
        prefetcher.add(database, buffer, bounds[at], bounds[at + 1], i);
      }
    }
    prefetcher.run(database, this);
  }

  /** The keys of EVALSHA and its like. */
  private void addCountedKeys(
      Prefetcher prefetcher, Database database, int request, int countIndex) {
    int words = Math.min(wordCount(request), MAX_PREFETCHED_WORDS);
    if (countIndex == 0 || countIndex >= words) {
      return;
    }
    int at = firstBounds[request] + 2 * countIndex;
    long keys = Decimals.parse(buffer, bounds[at], bounds[at + 1], 0);
    for (int key = 1; key <= keys && countIndex + key < words; key++) {
      prefetcher.add(database, buffer, bounds[at + 2 * key], bounds[at + 2 * key + 1], request);
    }
  }

  @Override
  public int hashOfWord(int request, boolean last) {
    int at = Math.min(firstBounds[request + 1] - 2, last ? boundsUsed : firstBounds[request] + 4);
    return Hashing.hash(Hashing.PROCESS_SEED, buffer, bounds[at], bounds[at + 1]);
  }

  private int wordCount(int index) {
    return (firstBounds[index + 1] - firstBounds[index]) / 2;
  }
}
