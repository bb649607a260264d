package io.redquake.workloads.check;

import io.redquake.workloads.api.CheckContext.Outage;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Which acknowledged writes the scenario allows an outage to undo. */
public final class Rollbacks {
  private final Outages outages;
  private final long allowedNanos;

  Rollbacks(List<Outage> outages, long allowedNanos) {
    this.outages = new Outages(outages);
    this.allowedNanos = allowedNanos;
  }

  Outages outages() {
    return outages;
  }

  /** Whether an allowed rollback explains that a write was gone at {@code noticedNanos}. */
  public boolean excuse(long sentNanos, long ackedNanos, long noticedNanos) {
    // The first outage after a write allows the most.
    Outage outage = outages.firstBetween(sentNanos, noticedNanos);
    return outage != null && allows(outage, ackedNanos);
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
    return outages.firstBetween(fromNanos, toNanos) != null;
  }

  /** Whether it may have been replaced between two operations, whichever of them ran first. */
  boolean interrupt(KeyHistory operations, int one, int other) {
    return interrupt(
        Math.min(operations.start(one), operations.start(other)),
        Math.max(operations.end(one), operations.end(other)));
  }

  /** The eras in which a key was used, in order. Where no loss is allowed, the whole run is one. */
  List<Era> eras(KeyHistory operations) {
    if (allowedNanos == 0 || outages.isEmpty()) {
      int[] all = Timeline.select(operations.size(), operations::isOk);
      return List.of(new Era(all, all.length));
    }
    int[] byEnd =
        Timeline.sorted(
            operations.size(), i -> operations.outcome(i) != Outcome.FAILED, operations::end);
    long[] earliestStartFrom = earliestStarts(operations, byEnd);
    List<Era> eras = new ArrayList<>();
    for (int from = 0, to = 0; from < byEnd.length; from = to) {
      long servingNanos = outages.endOfThoseStartedBy(operations.end(byEnd[from]));
      Outage next = outages.firstStartedAfter(operations.end(byEnd[from]));
      while (to < byEnd.length && (next == null || !allows(next, operations.end(byEnd[to])))) {
        to++;
      }
      // A write that may be undone can be read from its start on, before it is acknowledged.
      long doubtedNanos = earliestStartFrom[to];
      while (to < byEnd.length && next != null && operations.end(byEnd[to]) < next.startNanos()) {
        to++;
      }
      int[] sure =
          Arrays.stream(byEnd, from, to)
              .filter(i -> operations.isOk(i) && operations.start(i) > servingNanos)
              .toArray();
      long lasting = Arrays.stream(sure).filter(i -> operations.end(i) < doubtedNanos).count();
      eras.add(new Era(sure, (int) lasting));
    }
    return eras;
  }

  /** For each place in an order, and for its end, the earliest start from there on. */
  private static long[] earliestStarts(KeyHistory operations, int[] order) {
    long[] earliest = new long[order.length + 1];
    earliest[order.length] = Long.MAX_VALUE;
    for (int place = order.length - 1; place >= 0; place--) {
      earliest[place] = Math.min(earliest[place + 1], operations.start(order[place]));
    }
    return earliest;
  }

  private boolean allows(Outage outage, long ackedNanos) {
    return allowedNanos > 0 && outage.startNanos() - ackedNanos <= allowedNanos;
  }
}
