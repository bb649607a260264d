package io.redquake.workloads.check;

import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * Linearizability of one register whose writes are unique, in n log n (after Gibbons and Korach).
 *
 * <p>A write and the reads of its value form a cluster, which any linearization keeps together. One
 * cluster must precede another if its first end is before the other's last start. The history is
 * linearizable exactly if no read ends before its write starts, and no two clusters must each
 * precede the other.
 */
public final class RegisterChecker {
  /** Kinds of entry. The value is the number of the write, or {@link #NOTHING}. */
  public static final int WRITE = 0;

  public static final int READ = 1;
  public static final long NOTHING = 0;

  private static final int NONE = -1;

  private final Review review;
  private final KeyHistory operations;
  private final String key;
  private final Long2IntOpenHashMap writeOfValue;

  /** By a cluster's write: its operation that ended first, and the one that started last. */
  private final int[] firstToEnd;

  private final int[] lastToStart;
  private int lastEmptyRead;

  public RegisterChecker(Review review, KeyHistory operations, String key) {
    this.review = review;
    this.operations = operations;
    this.key = key;
    firstToEnd = new int[operations.size()];
    lastToStart = new int[operations.size()];
    writeOfValue = new Long2IntOpenHashMap(operations.size() / 2);
    writeOfValue.defaultReturnValue(NONE);
  }

  public void check() {
    for (int i = 0; i < operations.size(); i++) {
      if (operations.kind(i) == WRITE) {
        writeOfValue.put(operations.value(i), i);
      }
    }
    review.rollbacks().inEachEra(operations, this::checkEra);
    BitSet counted = new BitSet();
    review.rollbacks().outages().forEach(outage -> countLostWrites(outage, counted));
  }

  private void checkEra() {
    formClusters();
    Timeline clusters =
        new Timeline(
            operations.size(),
            write -> firstToEnd[write] != NONE,
            write -> operations.end(firstToEnd[write]),
            write -> operations.start(lastToStart[write]));
    if (lastEmptyRead != NONE && clusters.countBefore(operations.start(lastEmptyRead)) > 0) {
      int earlier = firstToEnd[clusters.at(0)];
      review
          .check()
          .violationUnlessEvicted(() ->
              proof("found nothing, though the key had a value before", earlier, lastEmptyRead));
    }
    for (int place = 1; place < clusters.size(); place++) {
      int newer = clusters.at(place);
      int preceding = clusters.countBefore(operations.start(lastToStart[newer]));
      int older = clusters.bestOfFirst(Math.min(place, preceding));
      if (older != NONE
          && operations.end(firstToEnd[newer]) < operations.start(lastToStart[older])) {
        review.check().violation(() -> staleRead(older, newer));
      }
    }
  }

  private void formClusters() {
    lastEmptyRead = NONE;
    for (int i = 0; i < operations.size(); i++) {
      firstToEnd[i] = operations.kind(i) == WRITE && operations.isOk(i) ? i : NONE;
      lastToStart[i] = i;
    }
    for (int i = 0; i < operations.size(); i++) {
      if (operations.kind(i) == READ && operations.isOk(i)) {
        join(i);
      }
    }
  }

  private void join(int read) {
    long value = operations.value(read);
    if (value == NOTHING) {
      if (lastEmptyRead == NONE || operations.start(read) > operations.start(lastEmptyRead)) {
        lastEmptyRead = read;
      }
      return;
    }
    int write = writeOfValue.get(value);
    if (write == NONE) {
      review.check().violation(() -> proof("returned a value that was never written to it", read));
    } else if (operations.outcome(write) == Outcome.FAILED) {
      review.check().violation(() -> proof("returned the value of a refused write", write, read));
    } else if (operations.end(read) < operations.start(write)) {
      review.check().violation(() -> proof("returned a value before it was sent", read, write));
    } else {
      if (firstToEnd[write] == NONE || operations.end(read) < operations.end(firstToEnd[write])) {
        firstToEnd[write] = read;
      }
      if (operations.start(read) > operations.start(lastToStart[write])) {
        lastToStart[write] = read;
      }
    }
  }

  /** Writes between the oldest value that was read after an outage and that read are lost. */
  private void countLostWrites(CheckContext.Outage outage, BitSet counted) {
    int oldestRead = NONE;
    long writtenNanos = Long.MAX_VALUE;
    for (int i = 0; i < operations.size(); i++) {
      if (operations.kind(i) == READ
          && operations.end(i) >= outage.startNanos()
          && writtenBy(i) < writtenNanos) {
        oldestRead = i;
        writtenNanos = writtenBy(i);
      }
    }
    int read = oldestRead;
    for (int i = 0; read != NONE && i < operations.size(); i++) {
      int write = i;
      if (operations.kind(write) == WRITE
          && operations.isOk(write)
          && !counted.get(write)
          && operations.start(write) > writtenNanos
          && operations.start(write) <= outage.endNanos()
          && operations.end(write) < operations.start(read)) {
        counted.set(write);
        review.lost(
            operations, write, read, () -> proof("did not see an earlier write", write, read));
      }
    }
  }

  /** The latest time at which the value that a read returned can have been written. */
  private long writtenBy(int read) {
    if (operations.value(read) == NOTHING) {
      return Long.MIN_VALUE;
    }
    int write = writeOfValue.get(operations.value(read));
    return write != NONE && operations.isOk(write) ? operations.end(write) : Long.MAX_VALUE;
  }

  private Proof staleRead(int older, int newer) {
    return proof(
        "returned value #%d, which value #%d had replaced before the read began"
            .formatted(operations.value(older), operations.value(newer)),
        firstToEnd[older],
        lastToStart[newer],
        firstToEnd[newer],
        lastToStart[older]);
  }

  private Proof proof(String whatTheReadDid, int... indices) {
    return new Proof(
        "a read of " + key + " " + whatTheReadDid,
        IntStream.of(indices).distinct().mapToObj(this::witness).toList());
  }

  private Witness witness(int index) {
    long value = operations.value(index);
    String what = value == NOTHING ? "nothing" : "value #" + value;
    return operations.witness(
        index,
        operations.kind(index) == WRITE
            ? "SET " + key + " to " + what
            : "GET " + key + " returned " + what);
  }
}
