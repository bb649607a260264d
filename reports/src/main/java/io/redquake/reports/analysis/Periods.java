package io.redquake.reports.analysis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Threshold.Period;
import io.redquake.reports.store.Fault;
import io.redquake.reports.store.Run;
import io.redquake.reports.store.Slice;
import io.redquake.reports.store.SparseHistogram;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Divides a run into the faults' windows and the steady time between them. */
public final class Periods {
  private static final long NEVER = Long.MAX_VALUE;
  private static final long BEFORE_MILLIS = 5_000;
  // Longer than the two seconds for which a restarted cluster node refuses commands.
  private static final long LASTING_MILLIS = 3_000;
  // A fault's start is noted by one thread and its first error by another.
  private static final long START_SLACK_MILLIS = 50;

  private final Run run;
  private final List<Slice> slices;
  private final List<Fault> faults;
  private final Calm calm;
  private final Harm harm;
  private final int afterAllFaults;
  private final List<FaultWindow> windows = new ArrayList<>();

  /** For each slice after a window, the latency from which an operation reaches back into it. */
  private final long[] reachingBackNanos;

  /** The slices that lie in a window. */
  private final BitSet inWindows = new BitSet();

  /** No operation reaches further back than the slowest took. */
  private final long longestReachNanos;

  /** The latest end of the faults that have their windows so far. */
  private long allLiftedMillis = Long.MIN_VALUE;

  Periods(Run run) {
    this.run = run;
    slices = run.slices();
    faults = run.faults();
    calm = new Calm(run);
    harm = new Harm(slices, calm);
    afterAllFaults = firstSliceFrom(faults.stream().mapToLong(Fault::endMillis).max().orElse(0));
    reachingBackNanos = new long[slices.size()];
    Arrays.fill(reachingBackNanos, NEVER);
    longestReachNanos = slices.stream().mapToLong(Slice::worstNanos).max().orElse(0);
    faults.forEach(this::addWindow);
  }

  public List<FaultWindow> windows() {
    return windows;
  }

  public boolean contains(Period period, int slice) {
    return period == Period.ALL || (period == Period.FAULTS) == inWindows.get(slice);
  }

  /** The part of a slice's histogram that belongs to a period. */
  public SparseHistogram part(Period period, int slice, SparseHistogram whole) {
    return switch (period) {
      case ALL -> whole;
      case STEADY -> whole.below(overlapNanos(slice));
      case FAULTS -> whole.atLeast(overlapNanos(slice));
    };
  }

  /** The part of a slice's counts that belongs to a period, given their latencies. */
  public Counts part(Period period, int slice, Counts whole, SparseHistogram latency) {
    if (period == Period.ALL) {
      return whole;
    }
    Counts inFaults =
        inWindows.get(slice) ? whole : slowest(whole, part(Period.FAULTS, slice, latency).count());
    return period == Period.FAULTS ? inFaults : whole.minus(inFaults);
  }

  private long overlapNanos(int slice) {
    return inWindows.get(slice) ? 0 : reachingBackNanos[slice];
  }

  /** Histograms do not say how an operation ended; the slowest are taken to be the errors. */
  private static Counts slowest(Counts all, long count) {
    long unknown = Math.min(count, all.unknown());
    long unsent = Math.min(count - unknown, all.unsent());
    long failed = Math.min(count - unknown - unsent, all.failed() - all.expected());
    long ok = Math.min(count - unknown - unsent - failed, all.ok());
    long expected = Math.min(count - unknown - unsent - failed - ok, all.expected());
    return new Counts(ok, failed + expected, expected, unknown, unsent);
  }

  private void addWindow(Fault fault) {
    allLiftedMillis = Math.max(allLiftedMillis, fault.endMillis());
    int first = firstSlice(fault);
    int lifted = Math.max(first, firstSliceFrom(fault.endMillis()));
    Calm.Level before = calm.level(steadyBefore(first));
    boolean hasBefore = before.counts().scheduled() > 0;
    // With nothing before the fault, the run's last seconds at least show where its effect ends.
    Calm.Level usual = hasBefore ? before : calm.level(steadyBefore(slices.size(), lifted, 2_000));
    int calmSlice = calm.first(lifted, usual, false);
    // Errors that never stop are no part of a recovery, so they do not hold the window open.
    boolean keptFailing = calmSlice == slices.size() && keptFailing(usual);
    int end = keptFailing ? Math.max(first, calm.firstQuick(afterAllFaults, usual)) : calmSlice;
    long endMillis = end < slices.size() ? slices.get(end).startMillis() : run.endMillis();

    inWindows.set(first, end);
    Counts hit = harm.counts(first, end);
    long worstNanos = harm.worstNanos(first, end);
    for (int i = end; i < slices.size(); i++) {
      Slice slice = slices.get(i);
      long reachNanos = reachNanos(slice, endMillis, usual);
      if (i > end && reachNanos > longestReachNanos) {
        break;
      }
      reachingBackNanos[i] = Math.min(reachingBackNanos[i], reachNanos);
      if (slice.worstNanos() >= reachNanos) {
        hit = hit.plus(slowest(slice.counts(), slice.latency().atLeast(reachNanos).count()));
        worstNanos = Math.max(worstNanos, slice.worstNanos());
      }
    }
    windows.add(
        new FaultWindow(
            fault,
            Math.max(endMillis, fault.startMillis()),
            hasBefore ? recovery(calmSlice) : Recovery.UNKNOWN,
            hasBefore ? recovery(calm.first(lifted, usual, true)) : Recovery.UNKNOWN,
            hit.scheduled(),
            hit.errors(),
            hit.scheduled() == 0 ? null : worstNanos,
            harm.unavailableMillis(first, end, fault.startMillis()),
            keptFailing));
  }

  /**
   * The latency from which an operation that ended after a window is taken to have begun in it. In
   * the very next slice any might have; those that are slower than calm ones are taken to.
   */
  private static long reachNanos(Slice slice, long windowEndMillis, Calm.Level usual) {
    return slice.startMillis() > windowEndMillis
        ? MILLISECONDS.toNanos(slice.startMillis() - windowEndMillis)
        : Math.min(usual.calmLimitNanos(), MILLISECONDS.toNanos(slice.interval().lengthMillis()));
  }

  /** Whether operations still failed long after the last fault, with no sound second between. */
  private boolean keptFailing(Calm.Level usual) {
    if (afterAllFaults == slices.size()) {
      return false;
    }
    long lateMillis = slices.get(afterAllFaults).startMillis() + LASTING_MILLIS;
    return lateMillis <= run.measuredMillis()
        && IntStream.range(firstSliceFrom(lateMillis) - 1, slices.size())
            .anyMatch(i -> calm.stalled(i) || slices.get(i).counts().errors() > 0)
        && calm.firstServed(afterAllFaults, usual) == slices.size();
  }

  private int firstSliceFrom(long millis) {
    int low = 0;
    for (int high = slices.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (slices.get(middle).startMillis() < millis) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private int firstSlice(Fault fault) {
    int earliest = Math.max(0, firstSliceFrom(fault.startMillis() - START_SLACK_MILLIS) - 1);
    for (int i = earliest; i < slices.size(); i++) {
      long slack = slices.get(i).counts().errors() > 0 ? START_SLACK_MILLIS : 0;
      if (slices.get(i).endMillis() + slack > fault.startMillis()) {
        return i;
      }
    }
    return slices.size();
  }

  private List<Slice> steadyBefore(int slice) {
    return steadyBefore(slice, 0, BEFORE_MILLIS);
  }

  private List<Slice> steadyBefore(int slice, int earliest, long wantedMillis) {
    List<Slice> found = new ArrayList<>();
    long millis = 0;
    for (int i = inWindows.previousClearBit(slice - 1);
        i >= earliest && millis < wantedMillis;
        i = inWindows.previousClearBit(i - 1)) {
      found.add(slices.get(i));
      millis += slices.get(i).interval().lengthMillis();
    }
    return found;
  }

  /**
   * Adds up the stretches without an active fault between the end of the one in hand and the calm
   * slice.
   */
  private Recovery recovery(int calmSlice) {
    boolean seen = calmSlice < slices.size();
    long untilMillis = seen ? slices.get(calmSlice).startMillis() : run.measuredMillis();
    long blurMillis = slices.get(Math.max(0, calmSlice - 1)).interval().lengthMillis();
    // A stretch that was cut short may have been calm for up to a second without showing it.
    long unseenMillis = Calm.SECOND_MILLIS + blurMillis;
    long atLeast = 0;
    long atMost = 0;
    long from = allLiftedMillis;
    for (int i = windows.size() + 1;
        i < faults.size() && faults.get(i).startMillis() < untilMillis;
        i++) {
      Fault other = faults.get(i);
      if (other.endMillis() > from) {
        long stretch = Math.max(0, other.startMillis() - from);
        atMost += stretch;
        atLeast += Math.max(0, stretch - unseenMillis);
        from = other.endMillis();
      }
    }
    long stretch = from < untilMillis ? untilMillis - from : 0;
    atLeast += Math.max(0, stretch - (seen ? blurMillis : unseenMillis));
    return new Recovery(atLeast, seen ? atMost + stretch : null);
  }
}
