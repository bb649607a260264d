package io.redquake.reports.analysis;

import io.redquake.reports.facts.Counts;
import io.redquake.reports.store.Slice;
import java.util.List;

/**
 * What the load suffered from one slice up to another. Where faults follow each other closely,
 * every window lasts to the run's end, so nothing is added up anew for each.
 */
final class Harm {
  private final List<Slice> slices;
  private final Calm calm;
  private final Counts[] countsBefore;
  private final long[] unavailableMillisBefore;

  /** By slice: up to when the time before it was served, or counted as unavailable. */
  private final long[] accountedMillis;

  private int worstSlice;
  private int searchedFrom;
  private int searchedTo;

  Harm(List<Slice> slices, Calm calm) {
    this.slices = slices;
    this.calm = calm;
    countsBefore = new Counts[slices.size() + 1];
    unavailableMillisBefore = new long[slices.size() + 1];
    accountedMillis = new long[slices.size() + 1];
    countsBefore[0] = Counts.NONE;
    for (int i = 0; i < slices.size(); i++) {
      Slice slice = slices.get(i);
      Long lastOkMillis = slice.interval().lastOkMillis();
      long untilMillis =
          calm.stalled(i) ? slice.endMillis() : lastOkMillis == null ? 0 : lastOkMillis;
      countsBefore[i + 1] = countsBefore[i].plus(slice.counts());
      unavailableMillisBefore[i + 1] =
          unavailableMillisBefore[i] + stalledMillis(i, accountedMillis[i]);
      accountedMillis[i + 1] = Math.max(accountedMillis[i], untilMillis);
    }
  }

  Counts counts(int from, int to) {
    return countsBefore[to].minus(countsBefore[from]);
  }

  long worstNanos(int from, int to) {
    if (from == to) {
      return 0;
    }
    if (to != searchedTo || from < searchedFrom || from > worstSlice) {
      searchedFrom = from;
      searchedTo = to;
      worstSlice = from;
      for (int i = from; i < to; i++) {
        worstSlice =
            slices.get(i).worstNanos() >= slices.get(worstSlice).worstNanos() ? i : worstSlice;
      }
    }
    return slices.get(worstSlice).worstNanos();
  }

  /** The time after {@code sinceMillis} in which operations waited or failed and none succeeded. */
  long unavailableMillis(int from, int to, long sinceMillis) {
    long total = 0;
    int slice = from;
    for (; slice < to && accountedMillis[slice] < sinceMillis; slice++) {
      total += stalledMillis(slice, sinceMillis);
    }
    return total + unavailableMillisBefore[to] - unavailableMillisBefore[slice];
  }

  private long stalledMillis(int slice, long sinceMillis) {
    return calm.stalled(slice) ? Math.max(0, slices.get(slice).endMillis() - sinceMillis) : 0;
  }
}
