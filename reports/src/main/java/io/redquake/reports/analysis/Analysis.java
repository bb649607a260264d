package io.redquake.reports.analysis;

import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Interval;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.Threshold.Period;
import io.redquake.reports.store.HistogramLog;
import io.redquake.reports.store.Run;
import io.redquake.reports.store.Slice;
import io.redquake.reports.store.SparseHistogram;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The figures of one run. Every report and the verdict take theirs from here. */
public final class Analysis {
  // The reading that is due at the end of the measured phase is taken just after it.
  private static final long READING_DELAY_MILLIS = 50;
  private static final double ON_THEIR_WAY_SHARE = 0.01;

  private final Run run;
  private final Periods periods;
  private final List<Tally> steady = new ArrayList<>();
  private final List<Tally> faulty = new ArrayList<>();
  private final List<Tally> operations = new ArrayList<>();
  private final Tally total = new Tally();
  private final Timeline timeline;
  private final GeneratorLoad generator;
  private final ServerUsage server;
  private final long elapsedMillis;

  public Analysis(Run run) throws IOException {
    this.run = run;
    periods = new Periods(run);
    timeline = new Timeline(run);
    server = ServerUsage.of(run);
    elapsedMillis = elapsedMillis(run);
    addUp();
    long steadyUnsent = steady.stream().mapToLong(tally -> tally.counts().unsent()).sum();
    generator = GeneratorLoad.of(run, periods, steadyUnsent);
  }

  /**
   * A backlog that is worked off in the drain must not count as if it had been served in time. The
   * few operations that were on their way when the load ended are no backlog.
   */
  private static long elapsedMillis(Run run) {
    long measuredMillis = run.measuredMillis();
    long ok = 0;
    long okInDrain = 0;
    long lastOkMillis = measuredMillis;
    for (Slice slice : run.slices()) {
      ok += slice.counts().ok();
      okInDrain += slice.startMillis() >= measuredMillis ? slice.counts().ok() : 0;
      lastOkMillis =
          Math.max(lastOkMillis, Objects.requireNonNullElse(slice.interval().lastOkMillis(), 0L));
    }
    if (okInDrain <= ok * ON_THEIR_WAY_SHARE) {
      return measuredMillis;
    }
    // Nor may one straggler stretch the time beyond what the measured phase's own pace would need.
    return okInDrain == ok
        ? lastOkMillis
        : Math.min(lastOkMillis, Math.round((double) measuredMillis * ok / (ok - okInDrain)));
  }

  private void addUp() throws IOException {
    int operationCount = run.plan().operations().size();
    for (int operation = 0; operation < operationCount; operation++) {
      steady.add(new Tally());
      faulty.add(new Tally());
    }
    try (HistogramLog log = run.histograms()) {
      for (int slice = 0; slice < run.slices().size(); slice++) {
        HistogramLog.Entry entry = log.next();
        for (int operation = 0; operation < operationCount; operation++) {
          Counts counts = run.slices().get(slice).interval().operations().get(operation);
          SparseHistogram latency = entry.latency(operation);
          SparseHistogram service = entry.service(operation);
          for (Period period : List.of(Period.STEADY, Period.FAULTS)) {
            (period == Period.STEADY ? steady : faulty)
                .get(operation)
                .add(
                    periods.part(period, slice, counts, latency),
                    periods.part(period, slice, latency),
                    periods.part(period, slice, service));
          }
          timeline.add(operation, counts, latency);
        }
        timeline.endSlice(slice);
      }
    }
    for (int operation = 0; operation < operationCount; operation++) {
      Tally both = new Tally();
      both.add(steady.get(operation));
      both.add(faulty.get(operation));
      operations.add(both);
      total.add(both);
    }
  }

  public Run run() {
    return run;
  }

  public Plan plan() {
    return run.plan();
  }

  public Periods periods() {
    return periods;
  }

  public Timeline timeline() {
    return timeline;
  }

  public GeneratorLoad generator() {
    return generator;
  }

  /** Over the measured phase. */
  public ServerUsage server() {
    return server.within(0, run.measuredMillis() + READING_DELAY_MILLIS);
  }

  /** From the first reading to the last, warm-up and drain included. */
  public ServerUsage serverThroughout() {
    return server;
  }

  public Tally total() {
    return total;
  }

  public Tally operation(int index, Period period) {
    return switch (period) {
      case ALL -> operations.get(index);
      case STEADY -> steady.get(index);
      case FAULTS -> faulty.get(index);
    };
  }

  public Tally select(Predicate<Plan.Operation> wanted, Period period) {
    Tally sum = new Tally();
    for (int i = 0; i < operations.size(); i++) {
      if (wanted.test(plan().operations().get(i))) {
        sum.add(operation(i, period));
      }
    }
    return sum;
  }

  /** Of the whole run, in ok operations a second; null if nothing was measured. */
  public @Nullable Double throughput() {
    return throughput(total, Period.ALL);
  }

  public @Nullable Double throughput(Tally tally, Period period) {
    long millis = millis(period);
    return millis == 0 || run.slices().isEmpty() ? null : tally.counts().ok() * 1000.0 / millis;
  }

  public long millis(Period period) {
    long faultMillis = 0;
    for (int i = 0; i < run.slices().size(); i++) {
      Slice slice = run.slices().get(i);
      if (periods.contains(Period.FAULTS, i)) {
        faultMillis +=
            Math.max(0, Math.min(slice.endMillis(), elapsedMillis) - slice.startMillis());
      }
    }
    return switch (period) {
      case ALL -> elapsedMillis;
      case STEADY -> elapsedMillis - faultMillis;
      case FAULTS -> faultMillis;
    };
  }

  /** The mean rate that the schedule asked for; null in a closed loop, or if it barely began. */
  public @Nullable Double askedRate() {
    List<Slice> slices = run.slices();
    long millis = run.measuredMillis();
    if (!run.completed()) {
      // The schedule stopped somewhere in the last interval in which anything fell due.
      int last = slices.size() - 1;
      while (last > 0 && slices.get(last).interval().due() == 0) {
        last--;
      }
      slices = slices.subList(0, Math.max(0, last));
      millis = slices.isEmpty() ? 0 : slices.getLast().endMillis();
    }
    long due = slices.stream().mapToLong(slice -> slice.interval().due()).sum();
    return plan().load().closedLoop() || slices.isEmpty() || millis == 0
        ? null
        : due * 1000.0 / millis;
  }

  /** The most frequent kind first. */
  public List<Interval.ErrorCount> errors() {
    return errors(Period.ALL);
  }

  public List<Interval.ErrorCount> errors(Period period) {
    Map<String, Interval.ErrorCount> byKind = new LinkedHashMap<>();
    for (int i = 0; i < run.slices().size(); i++) {
      if (periods.contains(period, i)) {
        for (Interval.ErrorCount error : run.slices().get(i).interval().errors()) {
          byKind.merge(error.kind(), error, Interval.ErrorCount::plus);
        }
      }
    }
    return byKind.values().stream()
        .sorted(Comparator.comparingLong(Interval.ErrorCount::count).reversed())
        .toList();
  }

  /** A node's part of the load on all nodes; null if there was none. */
  public @Nullable Double shareOf(Fact.NodeLoad node) {
    long all = run.all(Fact.NodeLoad.class).stream().mapToLong(Fact.NodeLoad::load).sum();
    return all == 0 ? null : (double) node.load() / all;
  }

  /** Acknowledged writes that vanished; null if none of the checks can tell. */
  public Check.@Nullable Loss loss(Predicate<Check> wanted) {
    return run.all(Check.class).stream()
        .filter(wanted)
        .map(Check::loss)
        .filter(Objects::nonNull)
        .reduce(Check.Loss::plus)
        .orElse(null);
  }
}
