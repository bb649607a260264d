package io.redquake.workloads.check;

import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Judges one queue: each job is delivered once, in the order pushed, and none is lost. */
public final class QueueChecker {
  /** Kinds of entry. The value is the job; a take with an unknown outcome has none. */
  public static final int PUSH = 0;

  public static final int TAKE = 1;

  /** Its extra is how many copies of the job it removed from the processing list. */
  public static final int ACKNOWLEDGE = 2;

  /** At the end the job was in the queue. These are timed in the order they would be taken. */
  public static final int STILL_QUEUED = 3;

  public static final int STILL_PROCESSING = 4;

  /** The last entry, if the final state was read. */
  public static final int END = 5;

  /** A wait that ended without a job. */
  public static final int EMPTY = 6;

  private static final int NONE = -1;

  private final Review review;
  private final KeyHistory operations;
  private final String queue;
  private final Long2IntOpenHashMap pushOfJob = new Long2IntOpenHashMap();

  /** By a job's push: when it was first and last seen to leave the queue, or to be in it. */
  private final int[] firstSeen;

  private final int[] lastSeen;
  private final int[] acknowledgement;
  private final BitSet accountedFor = new BitSet();
  private final BitSet atTheEnd = new BitSet();
  private final BitSet deliveredAgain = new BitSet();
  private int unknownTakes;

  public QueueChecker(Review review, KeyHistory operations, String queue) {
    this.review = review;
    this.operations = operations;
    this.queue = queue;
    pushOfJob.defaultReturnValue(NONE);
    firstSeen = new int[operations.size()];
    Arrays.fill(firstSeen, NONE);
    lastSeen = firstSeen.clone();
    acknowledgement = firstSeen.clone();
  }

  public void check() {
    for (int i = 0; i < operations.size(); i++) {
      if (operations.kind(i) == PUSH) {
        pushOfJob.put(operations.value(i), i);
      } else if (operations.kind(i) == TAKE && operations.outcome(i) == Outcome.UNKNOWN) {
        unknownTakes++;
      }
    }
    for (int index : Timeline.sorted(operations.size(), this::namesAJob, operations::end)) {
      follow(index);
    }
    checkOrder();
    int last = operations.size() - 1;
    for (int i = 0; operations.kind(last) == END && i < last; i++) {
      int push = i;
      if (operations.kind(push) == PUSH && operations.isOk(push) && !accountedFor.get(push)) {
        review.lost(
            operations, push, last, () -> proof(push, "vanished", push, lastSeen[push], last));
      }
    }
  }

  private boolean namesAJob(int index) {
    return switch (operations.kind(index)) {
      case PUSH, END, EMPTY -> false;
      case ACKNOWLEDGE -> operations.outcome(index) != Outcome.FAILED;
      default -> operations.isOk(index);
    };
  }

  private void follow(int index) {
    int push = pushOfJob.get(operations.value(index));
    if (push == NONE || operations.outcome(push) == Outcome.FAILED) {
      review.check().violation(() -> proof(index, "appeared without being pushed", push, index));
      return;
    }
    int kind = operations.kind(index);
    if (kind == STILL_QUEUED || kind == STILL_PROCESSING) {
      if (atTheEnd.get(push)) {
        review.check().violation(() -> proof(push, "was there twice at the end", push, index));
      }
      atTheEnd.set(push);
    }
    accountedFor.set(push, accountedFor.get(push) || kind != TAKE);
    switch (kind) {
      case ACKNOWLEDGE -> acknowledged(push, index);
      case STILL_PROCESSING -> leftInProcessing(push, index);
      default -> seen(push, index);
    }
  }

  private void seen(int push, int index) {
    int earlier = lastSeen[push];
    if (earlier != NONE) {
      deliveredAgain.set(push);
      Supplier<Proof> proof =
          () -> proof(push, "was in the queue again after it was taken", push, earlier, index);
      if (review.rollbacks().interrupt(operations, earlier, index)) {
        review.lostOneOf(operations, earlier, index, proof);
      } else {
        review.check().violation(proof);
      }
    }
    if (earlier == NONE || operations.start(index) < operations.start(firstSeen[push])) {
      firstSeen[push] = index;
    }
    lastSeen[push] = index;
  }

  private void acknowledged(int push, int index) {
    if (!operations.isOk(index)) {
      return;
    }
    int take = lastSeen[push];
    if (operations.extra(index) > 0) {
      acknowledgement[push] = index;
    } else if (take != NONE && !deliveredAgain.get(push)) {
      review.lost(
          operations,
          take,
          index,
          () -> proof(push, "vanished from the processing list", take, index));
    }
  }

  private void leftInProcessing(int push, int index) {
    int removal = acknowledgement[push];
    if (removal != NONE) {
      review.lost(operations, removal, index, () -> proof(push, "came back", removal, index));
    } else if (lastSeen[push] == NONE && --unknownTakes < 0) {
      review
          .check()
          .violation(() -> proof(push, "was moved, but no reply told of it", push, index));
    }
  }

  /** While a job waits, no later one may be taken, and the queue is not empty. */
  private void checkOrder() {
    Timeline pushes =
        new Timeline(
            operations.size(),
            push -> firstSeen[push] != NONE && operations.isOk(push),
            operations::end,
            push -> operations.start(firstSeen[push]));
    for (int i = 0; i < operations.size(); i++) {
      if (operations.kind(i) == EMPTY) {
        checkEmpty(i, pushes.bestBefore(operations.start(i)));
      }
      int later = i;
      int take = lastSeen[later];
      int earlier = take == NONE ? NONE : pushes.bestBefore(operations.start(later));
      if (earlier != NONE
          && operations.end(take) < operations.start(firstSeen[earlier])
          && !review.rollbacks().mayUndo(operations, take)) {
        String what = "overtook job " + operations.value(earlier);
        review
            .check()
            .violation(() -> proof(later, what, earlier, later, take, firstSeen[earlier]));
      }
    }
  }

  /** An outage after the wait may have undone a take with an unknown outcome before it. */
  private void checkEmpty(int wait, int push) {
    if (push != NONE
        && operations.end(wait) < operations.start(firstSeen[push])
        && !review.rollbacks().interrupt(operations, wait, firstSeen[push])) {
      review
          .check()
          .violation(() -> proof(push, "was withheld from a worker", push, wait, firstSeen[push]));
    }
  }

  private Proof proof(int job, String what, int... indices) {
    return new Proof(
        "job " + operations.value(job) + " of " + queue + " " + what,
        IntStream.of(indices).filter(index -> index != NONE).mapToObj(this::witness).toList());
  }

  private Witness witness(int index) {
    String job = "job " + operations.value(index);
    return operations.witness(
        index,
        switch (operations.kind(index)) {
          case PUSH -> "pushed " + job;
          case TAKE -> "took " + job;
          case EMPTY -> "waited and got no job";
          case ACKNOWLEDGE -> "acknowledged " + job + ", removing " + operations.extra(index);
          case STILL_QUEUED -> "found " + job + " in the queue";
          case STILL_PROCESSING -> "found " + job + " in the processing list";
          default -> "found it in neither the queue nor the processing list";
        });
  }
}
