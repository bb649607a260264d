package io.redquake.reports.verdict;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.analysis.GeneratorLoad;
import io.redquake.reports.analysis.Periods;
import io.redquake.reports.analysis.Tally;
import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.Threshold;
import io.redquake.reports.facts.Threshold.Period;
import io.redquake.reports.store.HistogramLog;
import io.redquake.reports.store.Run;
import io.redquake.reports.store.Slice;
import io.redquake.reports.store.SparseHistogram;
import java.io.IOException;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Tells what the server must answer for from what the generator may have caused. */
final class Blame {
  // A shorter one may be the work of one turn of a busy closed loop.
  private static final long LONG_PAUSE_NANOS = MILLISECONDS.toNanos(50);

  private final Analysis analysis;
  private final Run run;

  Blame(Analysis analysis) {
    this.analysis = analysis;
    this.run = analysis.run();
  }

  /**
   * Operations that were left unsent or timed out because the generator stalled, could not keep the
   * rate, or was interrupted.
   */
  long generatorsErrors(Predicate<Plan.Operation> covered, Period period) {
    long timeoutNanos = MILLISECONDS.toNanos(run.plan().load().timeoutMillis());
    int[] operations = operations(covered);
    long[] stallsNanos = feltStallsNanos(timeoutNanos);
    long errors = 0;
    for (int slice = 0; slice < run.slices().size(); slice++) {
      boolean cutOff = !run.completed() && slice == run.slices().size() - 1;
      boolean own = analysis.generator().wasLimit() || 2 * stallsNanos[slice] > timeoutNanos;
      if ((own || cutOff) && analysis.periods().contains(period, slice)) {
        for (int operation : operations) {
          Counts counts = run.slices().get(slice).interval().operations().get(operation);
          errors += counts.unsent() + counts.unknown();
        }
      }
    }
    return errors;
  }

  /** The throughput that there might have been, had the generator never been held up. */
  double throughputUnhindered(Tally tally, Period period) {
    double millis = analysis.millis(period);
    if (!run.plan().load().closedLoop()) {
      return analysis.generator().wasLimit() || analysis.generator().stoodStill()
          ? tally.counts().scheduled() * 1000.0 / Math.min(millis, (double) run.measuredMillis())
          : tally.counts().ok() * 1000.0 / millis;
    }
    for (int slice = 0; slice < run.slices().size(); slice++) {
      long pauseNanos = run.slices().get(slice).interval().pauseNanos();
      if (pauseNanos >= LONG_PAUSE_NANOS && analysis.periods().contains(period, slice)) {
        millis -= pauseNanos / 1e6;
      }
    }
    return tally.counts().ok() * 1000.0 / Math.max(1, millis);
  }

  /**
   * Whether a missed bound on a percentile could have held without the generator's delays. No
   * histogram says which operation had which lag, so each interval is given the benefit of its own
   * delays: a slow operation is excused if a stall that its interval felt covers its excess, and no
   * more of them than the stalls can have touched.
   */
  boolean lagDecided(Threshold threshold, Tally tally) throws IOException {
    // Pauses come and go: they do not explain why the usual operation was served too slowly.
    if (!analysis.generator().wasLimit()
        && tally.service().getValueAtPercentile(50) > threshold.requirement().limit()) {
      return false;
    }
    Excess excess = new Excess(threshold);
    try (HistogramLog log = run.histograms()) {
      for (int slice = 0; slice < run.slices().size(); slice++) {
        excess.add(slice, log.next());
      }
    }
    double allowedShare = 1 - threshold.requirement().percentile() / 100;
    long samples = tally.latency().getTotalCount();
    boolean serviceHolds = excess.service <= allowedShare * tally.service().getTotalCount();
    boolean latencyHolds = excess.latency <= allowedShare * samples;
    return excess.excused > 0 && serviceHolds && (latencyHolds || analysis.generator().wasLimit());
  }

  /** Counts the operations over a limit for which the generator has no excuse. */
  private final class Excess {
    final Period period;
    final int[] operations;
    final long limitNanos;
    final long[] stallsNanos;
    long latency;
    long service;
    long excused = analysis.generator().wasLimit() ? 1 : 0;

    Excess(Threshold threshold) {
      period = threshold.during();
      operations = operations(threshold::covers);
      limitNanos = (long) threshold.requirement().limit();
      stallsNanos = feltStallsNanos(limitNanos);
    }

    void add(int index, HistogramLog.Entry entry) {
      Slice slice = run.slices().get(index);
      Periods periods = analysis.periods();
      long stallNanos = stallsNanos[index];
      long pauseNanos = slice.interval().pauseNanos();
      long over = 0;
      long overUsualLag = 0;
      long overStall = 0;
      long serviceOver = 0;
      long serviceOverPause = 0;
      for (int operation : operations) {
        SparseHistogram slow = periods.part(period, index, entry.latency(operation));
        over += slow.atLeast(limitNanos).count();
        overUsualLag += slow.atLeast(limitNanos + slice.medianLagNanos()).count();
        overStall += slow.atLeast(limitNanos + stallNanos).count();
        SparseHistogram served = periods.part(period, index, entry.service(operation));
        serviceOver += served.atLeast(limitNanos).count();
        serviceOverPause += served.atLeast(limitNanos + pauseNanos).count();
      }
      // A paused thread also reads replies late, but only of what was in flight.
      long inFlight = (long) run.plan().load().connections() * run.plan().load().pipeline();
      // What falls due in a stall waits, and about as much again while that is worked off.
      double dueInStall =
          slice.interval().due()
              * (stallNanos / 1e6)
              / Math.max(1, slice.interval().lengthMillis());
      long touched = slice.lag().atLeast(limitNanos / 10).count() + (long) (2 * dueInStall);
      long blamed = Math.max(overStall, overUsualLag - touched - inFlightIf(pauseNanos, inFlight));
      latency += blamed;
      excused += over - blamed;
      service += Math.max(serviceOverPause, serviceOver - inFlight);
    }

    private long inFlightIf(long pauseNanos, long inFlight) {
      return pauseNanos >= limitNanos / 10 ? inFlight : 0;
    }
  }

  /**
   * For each slice, the longest delay that the generator may have caused its operations: a stall,
   * or a backlog that grew while it had no time to spare. Either is felt in the next slice too, and
   * for as long after as the backlog stays near a limit.
   */
  private long[] feltStallsNanos(long limitNanos) {
    long[] felt = new long[run.slices().size()];
    long carried = 0;
    long backlogBefore = 0;
    for (int i = 0; i < felt.length; i++) {
      Slice slice = run.slices().get(i);
      long backlog = (long) slice.interval().backlogNanos();
      long growth = GeneratorLoad.saturatedIn(slice) ? Math.max(0, backlog - backlogBefore) : 0;
      felt[i] = Math.max(slice.generatorStallNanos(), carried + growth);
      carried = 2 * backlog >= limitNanos ? felt[i] : slice.generatorStallNanos();
      backlogBefore = backlog;
    }
    return felt;
  }

  private int[] operations(Predicate<Plan.Operation> covered) {
    return IntStream.range(0, run.plan().operations().size())
        .filter(i -> covered.test(run.plan().operations().get(i)))
        .toArray();
  }
}
