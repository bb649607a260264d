package io.redquake.workloads.check;

import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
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

  private static final int NONE = Clusters.NONE;

  private final Review review;
  private final KeyHistory operations;
  private final String key;
  private final Long2IntOpenHashMap writeOfValue;

  private final Clusters clusters;

  public RegisterChecker(Review review, KeyHistory operations, String key) {
    this.review = review;
    this.operations = operations;
    this.key = key;
    clusters = new Clusters(operations);
    writeOfValue = new Long2IntOpenHashMap(operations.size() / 2);
    writeOfValue.defaultReturnValue(NONE);
  }

  public void check(Staleness staleness) {
    for (int i = 0; i < operations.size(); i++) {
      if (operations.kind(i) == WRITE) {
        writeOfValue.put(operations.value(i), i);
      }
    }
    for (Era era : review.rollbacks().eras(operations)) {
      int lastEmptyRead = formClusters(era);
      checkOrder(clusters.timeline(), lastEmptyRead);
      clusters.endEra();
    }
    checkReplicaReads(staleness);
    if (review.isFaultFree()) {
      findWithheldReply();
    }
    if (!review.rollbacks().outages().isEmpty()) {
      countLostWrites();
    }
  }

  /** Returns the last read to start of those that found nothing. */
  private int formClusters(Era era) {
    int lastEmptyRead = NONE;
    for (int place = 0; place < era.operations().length; place++) {
      int index = era.operations()[place];
      if (operations.kind(index) == WRITE) {
        clusters.join(index, index, place < era.lasting());
      } else if (operations.kind(index) == READ && operations.value(index) != NOTHING) {
        int write = writeOfValue.get(operations.value(index));
        if (wasWritten(index, write)) {
          clusters.join(write, index, place < era.lasting());
        }
      } else if (operations.kind(index) == READ
          && (lastEmptyRead == NONE || operations.start(index) > operations.start(lastEmptyRead))) {
        lastEmptyRead = index;
      }
    }
    return lastEmptyRead;
  }

  private void checkOrder(Timeline byFirstEnd, int lastEmptyRead) {
    if (lastEmptyRead != NONE && byFirstEnd.countBefore(operations.start(lastEmptyRead)) > 0) {
      int earlier = clusters.firstToEnd(byFirstEnd.at(0));
      review
          .check()
          .violationUnlessEvicted(() ->
              proof("found nothing, though the key had a value before", earlier, lastEmptyRead));
    }
    for (int place = 1; place < byFirstEnd.size(); place++) {
      int newer = byFirstEnd.at(place);
      int preceding = byFirstEnd.countBefore(clusters.lastStartNanos(newer));
      int older = byFirstEnd.bestOfFirst(Math.min(place, preceding));
      if (older != NONE && clusters.firstEndNanos(newer) < clusters.lastStartNanos(older)) {
        review.check().violation(() -> staleRead(older, newer));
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
    int[] withheld = Timeline.select(operations.size(), this::wasAppliedButNotAnswered);
    if (withheld.length == 0) {
      return;
    }
    Timeline served =
        new Timeline(operations.size(), operations::isOk, operations::end, operations::start);
    for (int write : withheld) {
      int read = clusters.firstToEnd(write);
      int later = served.bestBefore(operations.end(write));
      if (later != NONE && operations.start(later) - operations.end(read) > STILL_SERVING_NANOS) {
        String sentence =
            "a write to %s was applied and others were served, but its reply did not come in %s"
                .formatted(key, Proof.time(operations.end(write) - operations.start(write)));
        review
            .check()
            .violation(() -> new Proof(sentence, witness(write), witness(read), witness(later)));
      }
    }
  }

  private boolean wasAppliedButNotAnswered(int write) {
    return operations.outcome(write) == Outcome.UNKNOWN
        && operations.extra(write) == UNANSWERED
        && operations.end(write) - operations.start(write) >= WITHHELD_NANOS
        && clusters.firstToEnd(write) != NONE;
  }

  /** A write is lost if a read after it, and after the next outage, returned an older value. */
  private void countLostWrites() {
    Timeline fromTheEnd =
        new Timeline(
            operations.size(),
            i -> operations.kind(i) == READ,
            read -> ~operations.start(read),
            read -> ~writtenBy(read));
    for (int write :
        Timeline.select(
            operations.size(), i -> operations.kind(i) == WRITE && operations.isOk(i))) {
      CheckContext.Outage outage =
          review.rollbacks().outages().firstBetween(operations.start(write), Long.MAX_VALUE);
      int read =
          outage == null
              ? NONE
              : fromTheEnd.bestBefore(~Math.max(operations.end(write), outage.startNanos() - 1));
      if (read != NONE && writtenBy(read) < operations.start(write)) {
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
        clusters.firstToEnd(older),
        clusters.lastToStart(newer),
        clusters.firstToEnd(newer),
        clusters.lastToStart(older));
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
