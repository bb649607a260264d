package io.redquake.workloads.check;

import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Judges a number that starts at 0 and only rises by one. No operation may see less than one that
 * ended before it began, or more than the increments that had begun when it ended, and no two
 * increments may have the same result.
 */
public class CounterChecker {
  /** Kinds of entry. The value is the increment's result, or what was read. */
  public static final int INCREMENT = 0;

  public static final int READ = 1;

  /** A read that shows only that the number was no higher than the value. */
  public static final int AT_MOST = 2;

  private static final int NONE = -1;

  protected final KeyHistory operations;
  protected final String name;

  private final Review review;

  public CounterChecker(Review review, KeyHistory operations, String name) {
    this.review = review;
    this.operations = operations;
    this.name = name;
  }

  public final void check() {
    Timeline attempts =
        new Timeline(
            operations.size(),
            i -> operations.kind(i) == INCREMENT && operations.outcome(i) != Outcome.FAILED,
            operations::start,
            _ -> 0);
    for (int i = 0; i < operations.size(); i++) {
      if (operations.isOk(i) && operations.kind(i) != AT_MOST) {
        checkCeiling(i, attempts.countBefore(operations.end(i) + 1));
      }
    }
    findLostIncrements(attempts.size());
    int highest = NONE;
    for (Era era : review.rollbacks().eras(operations)) {
      highest = checkFloors(era, highest);
    }
  }

  /** What an increment did, for a witness. */
  protected String describeIncrement(int index) {
    return "raised " + name + " to " + operations.value(index);
  }

  /** Why two increments had the same result, if not because one was lost. */
  protected @Nullable String otherCauseOfSameResult(int one, int other) {
    return null;
  }

  private void checkCeiling(int index, int attempted) {
    long value = operations.value(index);
    if (value > attempted || value < leastResult(index, 0)) {
      review
          .check()
          .violation(() ->
              proof(
                  "%s was %d, though %d increments had been sent by then"
                      .formatted(name, value, attempted),
                  index));
    }
  }

  /** Takes the highest sighting that has lasted from earlier eras, and gives that for the next. */
  private int checkFloors(Era era, int highestBefore) {
    Timeline sightings = new Timeline(era.operations(), operations::end, this::floorSetBy);
    int highest = highestBefore;
    for (int place = 0; place < era.operations().length; place++) {
      int later = era.operations()[place];
      int earlier = higher(highestBefore, sightings.bestBefore(operations.start(later)));
      if (earlier != NONE
          && operations.value(later) < leastResult(later, operations.value(earlier))) {
        review.check().violationUnlessEvicted(() -> wentBack(earlier, later));
      }
      highest = place < era.lasting() ? higher(highest, later) : highest;
    }
    return highest;
  }

  private int higher(int one, int other) {
    return floorSetBy(other) > floorSetBy(one) ? other : one;
  }

  private long floorSetBy(int index) {
    return index == NONE || operations.kind(index) == AT_MOST
        ? Long.MIN_VALUE
        : operations.value(index);
  }

  private void findLostIncrements(int attempted) {
    int[] latestWithResult = new int[attempted + 1];
    Arrays.fill(latestWithResult, NONE);
    IntPredicate counts =
        i ->
            operations.kind(i) == INCREMENT
                && operations.isOk(i)
                && operations.value(i) > 0
                && operations.value(i) <= attempted;
    for (int later : Timeline.sorted(operations.size(), counts, operations::end)) {
      int result = (int) operations.value(later);
      if (latestWithResult[result] != NONE) {
        sameResult(latestWithResult[result], later);
      }
      latestWithResult[result] = later;
    }
    int last = operations.size() - 1;
    if (operations.connection(last) == Entry.FINAL_READ) {
      for (long result = Math.max(0, operations.value(last)) + 1; result <= attempted; result++) {
        int write = latestWithResult[(int) result];
        if (write != NONE) {
          review.lost(operations, write, last, () -> wentBack(write, last));
        }
      }
    }
  }

  private void sameResult(int earlier, int later) {
    boolean restarted = review.rollbacks().interrupt(operations, earlier, later);
    String cause = restarted ? null : otherCauseOfSameResult(earlier, later);
    if (cause != null) {
      review.check().violationUnlessEvicted(() -> proof(cause, earlier, later));
      return;
    }
    review.lostOneOf(
        operations,
        earlier,
        later,
        () ->
            proof(
                "two increments both raised " + name + " to " + operations.value(later),
                earlier,
                later));
  }

  private long leastResult(int index, long before) {
    return operations.kind(index) == INCREMENT ? before + 1 : before;
  }

  private Proof wentBack(int earlier, int later) {
    long found = operations.value(later) - leastResult(later, 0);
    return proof(
        "%s went back from %d to %s%d"
            .formatted(
                name,
                operations.value(earlier),
                operations.kind(later) == AT_MOST ? "at most " : "",
                found),
        earlier,
        later);
  }

  private Proof proof(String sentence, int... indices) {
    return new Proof(sentence, IntStream.of(indices).mapToObj(this::witness).toList());
  }

  private Witness witness(int index) {
    return operations.witness(
        index,
        switch (operations.kind(index)) {
          case INCREMENT -> describeIncrement(index);
          case READ -> "read " + name + " as " + operations.value(index);
          default -> "left out " + name + ", so it was at most " + operations.value(index);
        });
  }
}
