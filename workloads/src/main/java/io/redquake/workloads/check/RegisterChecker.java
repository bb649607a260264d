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

  /** Its extra is 1 if it belongs to the measured phase. */
  public static final int REPLICA_READ = 2;

  public static final long NOTHING = 0;

  /** A write's extra, if it was alone on its connection and nothing at all came back. */
  public static final long UNANSWERED = 1;

  private static final long WITHHELD_NANOS = 1_000_000_000;
  private static final long STILL_SERVING_NANOS = 100_000_000;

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

  public void check(Staleness staleness) {
    for (int i = 0; i < operations.size(); i++) {
      if (operations.kind(i) == WRITE) {
        writeOfValue.put(operations.value(i), i);
      }
    }
    review.rollbacks().inEachEra(operations, this::checkEra);
    checkReplicaReads(staleness);
    if (review.isFaultFree()) {
      findWithheldReply();
    }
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
    if (wasWritten(read, write)) {
      if (firstToEnd[write] == NONE || operations.end(read) < operations.end(firstToEnd[write])) {
        firstToEnd[write] = read;
      }
      if (operations.start(read) > operations.start(lastToStart[write])) {
        lastToStart[write] = read;
      }
    }
  }

  private boolean wasWritten(int read, int write) {
    if (write == NONE) {
      review.check().violation(() -> proof("returned a value that was never written to it", read));
    } else if (operations.outcome(write) == Outcome.FAILED) {
      review.check().violation(() -> proof("returned the value of a refused write", write, read));
    } else if (operations.end(read) < operations.start(write)) {
      review.check().violation(() -> proof("returned a value before it was sent", read, write));
    } else {
      return true;
    }
    return false;
  }

  /** A replica's answer is as old as the first acknowledged write that surely replaced it. */
  private void checkReplicaReads(Staleness staleness) {
    Timeline fromTheEnd = null;
    for (int i = 0; i < operations.size(); i++) {
      int read = i;
      boolean empty = operations.value(read) == NOTHING;
      if (operations.kind(read) != REPLICA_READ
          || !(empty || wasWritten(read, writeOfValue.get(operations.value(read))))) {
        continue;
      }
      if (fromTheEnd == null) {
        fromTheEnd =
            new Timeline(
                operations.size(),
                this::isLastingWrite,
                w -> ~operations.start(w),
                w -> ~operations.end(w));
      }
      int newer = fromTheEnd.bestBefore(~writtenBy(read));
      long ageNanos =
          newer == NONE ? 0 : Math.max(0, operations.start(read) - operations.end(newer));
      staleness.read(
          review,
          operations.extra(read) == 1,
          ageNanos,
          empty,
          () -> proof(Staleness.describe(review, ageNanos), newer, read));
    }
  }

  private boolean isLastingWrite(int index) {
    return operations.kind(index) == WRITE
        && operations.isOk(index)
        && !review.rollbacks().mayUndo(operations, index);
  }

  /** The server applied a write and went on answering others, but its own reply never came. */
  private void findWithheldReply() {
    int last = operations.size() - 1;
    for (int i = 0; i <= last; i++) {
      int write = i;
      if (operations.outcome(write) != Outcome.UNKNOWN
          || operations.extra(write) != UNANSWERED
          || operations.end(write) - operations.start(write) < WITHHELD_NANOS
          || firstToEnd[write] == NONE) {
        continue;
      }
      review.budget().check();
      int read = firstToEnd[write];
      String sentence =
          "a write to %s was applied and others were served, but its reply did not come in %s"
              .formatted(key, Proof.time(operations.end(write) - operations.start(write)));
      IntStream.rangeClosed(0, last)
          .filter(later -> operations.isOk(later) && operations.end(later) < operations.end(write))
          .filter(later -> operations.start(later) - operations.end(read) > STILL_SERVING_NANOS)
          .findFirst()
          .ifPresent(later ->
              review
                  .check()
                  .violation(
                      () -> new Proof(sentence, witness(write), witness(read), witness(later))));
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
