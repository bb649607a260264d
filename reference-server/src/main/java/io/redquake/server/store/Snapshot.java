package io.redquake.server.store;

import java.util.ArrayDeque;
import java.util.Queue;

/**
 * The keyspace as it was at one moment, handed over in small steps while commands go on. A key that
 * is about to change is handed over first, out of turn. Each key comes exactly once.
 */
public final class Snapshot {
  /** Called on the command thread. It must not throw, change keys or keep the entry. */
  public interface Sink {
    void accept(int database, Entry entry);
  }

  private final Queue<Contents> unfinished = new ArrayDeque<>();
  private Sink sink;

  Snapshot(Database[] databases, Sink sink) {
    this.sink = sink;
    for (Database database : databases) {
      if (database.size() > 0) {
        database.contents.beginSnapshot(entry -> this.sink.accept(database.index(), entry));
        unfinished.add(database.contents);
      }
    }
  }

  /** Hands over up to about {@code keys} more keys, and returns whether any are left. */
  public boolean step(int keys) {
    Contents next = unfinished.peek();
    if (next != null && !next.continueSnapshot(keys)) {
      unfinished.remove();
    }
    return !isFinished();
  }

  public boolean isFinished() {
    return unfinished.isEmpty();
  }

  /** Hands over all that is left, now. */
  public void finish() {
    while (!isFinished()) {
      step(Integer.MAX_VALUE);
    }
  }

  /** Hands over nothing more. It walks the remaining keys, to clear their marks. */
  public void cancel() {
    sink = (database, entry) -> {};
    finish();
  }
}
