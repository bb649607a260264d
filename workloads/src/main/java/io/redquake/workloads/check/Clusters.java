package io.redquake.workloads.check;

import io.redquake.workloads.history.KeyHistory;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;

/**
 * A register's writes, each with the reads of its value, built up one {@link Era} after another. A
 * cluster goes by the index of its write.
 */
final class Clusters {
  static final int NONE = -1;

  private final KeyHistory operations;
  private final int[] firstToEnd;
  private final int[] lastToStart;

  /** Those that the era in hand has touched, and the two from before it that were seen last. */
  private final IntArrayList current = new IntArrayList();

  private final boolean[] isCurrent;

  /** For each join that may be rolled back: the cluster, and its two operations before. */
  private final IntArrayList undoLog = new IntArrayList();

  Clusters(KeyHistory operations) {
    this.operations = operations;
    isCurrent = new boolean[operations.size()];
    firstToEnd = new int[operations.size()];
    Arrays.fill(firstToEnd, NONE);
    lastToStart = Timeline.select(operations.size(), _ -> true);
  }

  /** {@link #NONE} if nothing shows that the write took effect. */
  int firstToEnd(int write) {
    return firstToEnd[write];
  }

  int lastToStart(int write) {
    return lastToStart[write];
  }

  long firstEndNanos(int write) {
    return operations.end(firstToEnd[write]);
  }

  long lastStartNanos(int write) {
    return operations.start(lastToStart[write]);
  }

  /** Adds the write itself, or a read of its value. */
  void join(int write, int operation, boolean lasts) {
    if (!lasts) {
      undoLog.push(write);
      undoLog.push(firstToEnd[write]);
      undoLog.push(lastToStart[write]);
    }
    if (firstToEnd[write] == NONE || operations.end(operation) < firstEndNanos(write)) {
      firstToEnd[write] = operation;
    }
    if (operations.start(operation) > lastStartNanos(write)) {
      lastToStart[write] = operation;
    }
    makeCurrent(write);
  }

  /** The current clusters by their first end; the best has the last start. */
  Timeline timeline() {
    return new Timeline(current.toIntArray(), this::firstEndNanos, this::lastStartNanos);
  }

  /**
   * Undoes what does not last. All that stays ended before the next era begins, so a cluster of
   * that era conflicts with an older one only if it does with the last one seen, other than itself.
   */
  void endEra() {
    while (!undoLog.isEmpty()) {
      int last = undoLog.popInt();
      int first = undoLog.popInt();
      int write = undoLog.popInt();
      lastToStart[write] = last;
      firstToEnd[write] = first;
    }
    int latest = latestOtherThan(NONE);
    int runnerUp = latestOtherThan(latest);
    current.forEach(write -> isCurrent[write] = false);
    current.clear();
    makeCurrent(latest);
    makeCurrent(runnerUp);
  }

  private int latestOtherThan(int excluded) {
    int latest = NONE;
    for (int i = 0; i < current.size(); i++) {
      int write = current.getInt(i);
      if (write != excluded
          && firstToEnd[write] != NONE
          && (latest == NONE || lastStartNanos(write) > lastStartNanos(latest))) {
        latest = write;
      }
    }
    return latest;
  }

  private void makeCurrent(int write) {
    if (write != NONE && !isCurrent[write]) {
      isCurrent[write] = true;
      current.add(write);
    }
  }
}
