package io.redquake.reports.analysis;

import io.redquake.reports.facts.Counts;
import io.redquake.reports.store.Run;
import io.redquake.reports.store.Slice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** Finds the moment after a fault from which the load behaves as it did before. */
final class Calm {
  static final long SECOND_MILLIS = 1_000;

  // Intervals are cut by a timer, so four of 250 ms may add up to a little less than a second.
  private static final long TIMER_SLACK_MILLIS = 50;
  private static final long ALLOWED_RISE_NANOS = 1_000_000;
  // What fell due in the last millisecond is not yet a backlog.
  private static final long ON_ITS_WAY_NANOS = 1_000_000;

  /** How the load behaved over some slices. */
  record Level(Counts counts, long p99Nanos, long lagP99Nanos) {
    double errorShare() {
      return (double) counts.errors() / Math.max(1, counts.scheduled());
    }

    /** The highest p99 that counts as a return to this level. */
    long calmLimitNanos() {
      return Math.max(2 * p99Nanos, p99Nanos + ALLOWED_RISE_NANOS);
    }
  }

  private enum Goal {
    CALM,
    CALM_BUT_FOR_LAG,
    QUICK,
    SERVED
  }

  private record Search(Goal goal, Level before) {}

  /** The first slice from {@code from} on that meets a search's goal. */
  private record Found(int from, int slice) {}

  private final List<Slice> slices;
  private final boolean[] stalled;
  private final Map<Integer, Level> secondFrom = new HashMap<>();

  /** Faults with no calm between them would each search the rest of the run again. */
  private final Map<Search, Found> latestFinds = new HashMap<>();

  private final Histogram latency = new Histogram(3);
  private final Histogram lag = new Histogram(3);

  Calm(Run run) {
    slices = run.slices();
    stalled = new boolean[slices.size()];
    long outstanding = 0;
    for (int i = 0; i < slices.size(); i++) {
      Counts counts = slices.get(i).counts();
      boolean answered = counts.ok() + counts.expected() > 0;
      stalled[i] = !answered && (counts.errors() > 0 || outstanding > 0);
      outstanding += slices.get(i).interval().due() - counts.scheduled();
    }
  }

  /** Whether operations waited through the slice, or failed in it, while none succeeded. */
  boolean stalled(int slice) {
    return stalled[slice];
  }

  Level level(List<Slice> some) {
    latency.reset();
    lag.reset();
    Counts counts = Counts.NONE;
    for (Slice slice : some) {
      counts = counts.plus(slice.counts());
      slice.latency().addTo(latency);
      slice.lag().addTo(lag);
    }
    return new Level(counts, latency.getValueAtPercentile(99), lag.getValueAtPercentile(99));
  }

  /**
   * The first slice, from {@code from} on, that begins a calm second; the number of slices if none
   * does.
   */
  int first(int from, Level before, boolean forgiveLag) {
    return first(from, new Search(forgiveLag ? Goal.CALM_BUT_FOR_LAG : Goal.CALM, before));
  }

  /** As {@link #first}, but whether operations succeed or fail. */
  int firstQuick(int from, Level before) {
    return first(from, new Search(Goal.QUICK, before));
  }

  /** As {@link #first}, but however long operations take. */
  int firstServed(int from, Level before) {
    return first(from, new Search(Goal.SERVED, before));
  }

  private int first(int from, Search search) {
    Found known = latestFinds.get(search);
    int start = from;
    for (; start < slices.size(); start++) {
      if (known != null && known.from <= start && start <= known.slice) {
        start = known.slice;
        break;
      }
      if (endOfSecond(start) <= slices.size() && meets(start, search)) {
        break;
      }
    }
    latestFinds.put(search, new Found(from, start));
    return start;
  }

  private boolean meets(int start, Search search) {
    Level before = search.before;
    return switch (search.goal) {
      case CALM -> isServed(start, before) && isQuick(start, before, false);
      case CALM_BUT_FOR_LAG -> isServed(start, before) && isQuick(start, before, true);
      case QUICK -> isQuick(start, before, false);
      case SERVED -> isServed(start, before);
    };
  }

  private boolean isServed(int start, Level before) {
    return !stalled[start]
        && second(start).counts().ok() + second(start).counts().expected() > 0
        && second(start).errorShare() <= 2 * before.errorShare();
  }

  private boolean isQuick(int start, Level before, boolean forgiveLag) {
    Level second = second(start);
    long forgivenNanos = forgiveLag ? second.lagP99Nanos() : 0;
    double backlogNanos = start == 0 ? 0 : slices.get(start - 1).interval().backlogNanos();
    return second.counts().scheduled() > 0
        && backlogNanos - forgivenNanos <= ON_ITS_WAY_NANOS
        && second.p99Nanos() - forgivenNanos <= before.calmLimitNanos();
  }

  private Level second(int start) {
    return secondFrom.computeIfAbsent(start, _ -> level(slices.subList(start, endOfSecond(start))));
  }

  private int endOfSecond(int start) {
    long until = slices.get(start).startMillis() + SECOND_MILLIS - TIMER_SLACK_MILLIS;
    int last = start;
    while (last < slices.size() && slices.get(last).endMillis() < until) {
      last++;
    }
    return last + 1;
  }
}
