package io.redquake.workloads.check;

import io.redquake.workloads.api.CheckContext.Outage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A run's outages, or its spells of moving keys, searched by time. They may overlap. */
final class Outages {
  private final List<Outage> all;
  private final Timeline byStart;
  private final Timeline fromTheEnd;

  Outages(List<Outage> outages) {
    all = List.copyOf(outages);
    byStart =
        new Timeline(
            all.size(), _ -> true, i -> all.get(i).startNanos(), i -> all.get(i).endNanos());
    fromTheEnd =
        new Timeline(
            all.size(), _ -> true, i -> ~all.get(i).endNanos(), i -> ~all.get(i).startNanos());
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  /** The first to start of those that touch the time from one moment to another. */
  @Nullable Outage firstBetween(long fromNanos, long toNanos) {
    int first = fromTheEnd.bestBefore(~Math.max(fromNanos, Long.MIN_VALUE + 1) + 1);
    return first >= 0 && all.get(first).startNanos() <= toNanos ? all.get(first) : null;
  }

  @Nullable Outage firstStartedAfter(long nanos) {
    int started = byStart.countBefore(nanos + 1);
    return started < all.size() ? all.get(byStart.at(started)) : null;
  }

  /** When all that had started by this time were over. */
  long endOfThoseStartedBy(long nanos) {
    int longest = byStart.bestBefore(nanos + 1);
    return longest < 0 ? Long.MIN_VALUE : all.get(longest).endNanos();
  }
}
