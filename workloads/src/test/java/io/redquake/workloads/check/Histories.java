package io.redquake.workloads.check;

import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/** Helps tests to judge histories that they write out by hand or at random. */
final class Histories {
  private Histories() {}

  static CheckContext context(long allowedLossNanos, CheckContext.Outage... outages) {
    return new CheckContext(List.of(outages), allowedLossNanos, false, "", Duration.ofMinutes(1));
  }

  static Entry entry(int kind, Outcome outcome, long start, long end, long value) {
    return new Entry().set(0, kind, outcome, 1, start, end).values(value, 0);
  }

  static Entry ok(int kind, long start, long end, long value) {
    return entry(kind, Outcome.OK, start, end, value);
  }

  static CheckResult judge(
      CheckContext context, List<Entry> entries, BiConsumer<Review, KeyHistory> checker) {
    Check check = new Check("test", "property", "it held");
    check.judged(100);
    return check.conclude(context, review -> checker.accept(review, KeyHistory.of(entries)));
  }

  /**
   * Whether some order of all acknowledged operations, and of any unknown ones, respects real time
   * and the model. {@code step} gives the next state, or null if the operation does not fit.
   */
  static <S> boolean isLinearizable(
      List<Entry> entries, S initial, BiFunction<S, Integer, S> step) {
    return search(entries, 0, initial, step);
  }

  private static <S> boolean search(
      List<Entry> entries, int placed, S state, BiFunction<S, Integer, S> step) {
    long firstEnd = Long.MAX_VALUE;
    for (int i = 0; i < entries.size(); i++) {
      if ((placed & 1 << i) == 0 && entries.get(i).outcome == Outcome.OK) {
        firstEnd = Math.min(firstEnd, entries.get(i).endNanos);
      }
    }
    if (firstEnd == Long.MAX_VALUE) {
      return true;
    }
    for (int i = 0; i < entries.size(); i++) {
      Entry next = entries.get(i);
      if ((placed & 1 << i) == 0 && next.outcome != Outcome.FAILED && next.startNanos <= firstEnd) {
        S after = step.apply(state, i);
        if (after != null && search(entries, placed | 1 << i, after, step)) {
          return true;
        }
      }
    }
    return false;
  }

  static Outcome anyOutcome(Random random) {
    int roll = random.nextInt(10);
    return roll < 7 ? Outcome.OK : roll < 9 ? Outcome.UNKNOWN : Outcome.FAILED;
  }
}
