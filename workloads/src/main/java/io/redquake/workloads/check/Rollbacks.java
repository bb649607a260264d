package io.redquake.workloads.check;

import io.redquake.workloads.api.CheckContext.Outage;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which acknowledged writes the scenario allows an outage to undo. */
public final class Rollbacks {
  private final List<Outage> outages;
  private final long allowedNanos;

  Rollbacks(List<Outage> outages, long allowedNanos) {
    this.outages = outages.stream().sorted(Comparator.comparingLong(Outage::startNanos)).toList();
    this.allowedNanos = allowedNanos;
  }

  public List<Outage> outages() {
    return outages;
  }

  /** Whether an allowed rollback explains that a write was gone at {@code noticedNanos}. */
  public boolean excuse(long sentNanos, long ackedNanos, long noticedNanos) {
    for (Outage outage : outages) {
      if (lies(outage, sentNanos, noticedNanos) && allows(outage, ackedNanos)) {
        return true;
      }
    }
    return false;
  }

  /** Whether an allowed rollback may have undone an operation at any time. */
  public boolean mayUndo(KeyHistory operations, int index) {
    return excuse(operations.start(index), operations.end(index), Long.MAX_VALUE);
  }

  /** Whether an allowed rollback may have undone either operation before the other one ran. */
  public boolean maySeparate(KeyHistory operations, int one, int other) {
    return mayUndoBefore(operations, one, other) || mayUndoBefore(operations, other, one);
  }

  /** Whether {@code write} may have run, and then been undone as allowed, before {@code later}. */
  boolean mayUndoBefore(KeyHistory operations, int write, int later) {
    return operations.start(write) <= operations.end(later)
        && excuse(operations.start(write), operations.end(write), operations.end(later));
  }

  /** Whether the server may have been replaced between two times. */
  public boolean interrupt(long fromNanos, long toNanos) {
    return outages.stream().anyMatch(outage -> lies(outage, fromNanos, toNanos));
  }

  /** Whether it may have been replaced between two operations, whichever of them ran first. */
  boolean interrupt(KeyHistory operations, int one, int other) {
    return interrupt(
        Math.min(operations.start(one), operations.start(other)),
        Math.max(operations.end(one), operations.end(other)));
  }

  /**
   * Runs a checker that knows nothing of rollbacks, once for each stretch between outages. It sees
   * as unknown what came after the stretch, and what an earlier outage was allowed to undo. What
   * remains happened in one unbroken line of states, so it must pass the strict check.
   */
  public void inEachEra(KeyHistory operations, Runnable checker) {
    if (allowedNanos == 0 || outages.isEmpty()) {
      checker.run();
      return;
    }
    long[] doubtedFrom =
        outages.stream().mapToLong(each -> doubtedFrom(each, operations)).toArray();
    for (int era = 0; era <= outages.size(); era++) {
      int earlier = era;
      long untilNanos = era < outages.size() ? outages.get(era).startNanos() : Long.MAX_VALUE;
      operations.doubt(index -> {
        boolean doubted = operations.end(index) >= untilNanos;
        for (int i = 0; i < earlier && !doubted; i++) {
          doubted =
              operations.end(index) >= doubtedFrom[i]
                  && operations.start(index) <= outages.get(i).endNanos();
        }
        return doubted;
      });
      checker.run();
    }
    operations.doubt(_ -> false);
  }

  /** The outage that lost a write: the first that was allowed to, or else the first that could. */
  @Nullable Outage causeOfLoss(long sentNanos, long ackedNanos, long noticedNanos) {
    Outage cause = null;
    for (Outage outage : outages) {
      if (lies(outage, sentNanos, noticedNanos)) {
        if (allows(outage, ackedNanos)) {
          return outage;
        }
        cause = cause == null ? outage : cause;
      }
    }
    return cause;
  }

  /** A write that may be undone can be read from its start on, before it is acknowledged. */
  private long doubtedFrom(Outage outage, KeyHistory operations) {
    long fromNanos = Long.MAX_VALUE;
    for (int i = 0; i < operations.size(); i++) {
      if (operations.outcome(i) != Outcome.FAILED && allows(outage, operations.end(i))) {
        fromNanos = Math.min(fromNanos, operations.start(i));
      }
    }
    return fromNanos;
  }

  private boolean allows(Outage outage, long ackedNanos) {
    return allowedNanos > 0 && outage.startNanos() - ackedNanos <= allowedNanos;
  }

  static boolean lies(Outage outage, long fromNanos, long toNanos) {
    return fromNanos <= outage.endNanos() && outage.startNanos() <= toNanos;
  }
}
