package io.redquake.reports.compare;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.analysis.ServerUsage;
import io.redquake.reports.analysis.Tally;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.ServerSample;
import io.redquake.reports.facts.Threshold.Period;
import io.redquake.reports.store.HistogramLog;
import io.redquake.reports.store.Run;
import io.redquake.reports.store.Slice;
import io.redquake.reports.store.SparseHistogram;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The metrics of a run, or of a part of one, by their ids. What was not measured is absent. */
public record Figures(@JsonValue Map<String, Double> byId) {
  private static final int PARTS = 10;
  // A percentile with fewer samples beyond it is too much a matter of chance to compare.
  private static final int SAMPLES_BEYOND = 5;

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public Figures {}

  public static Figures of(Analysis analysis) {
    List<Tally> operations =
        IntStream.range(0, analysis.plan().operations().size())
            .mapToObj(i -> analysis.operation(i, Period.ALL))
            .toList();
    return of(
        analysis.plan(),
        operations,
        analysis.millis(Period.ALL),
        analysis.server(),
        SAMPLES_BEYOND);
  }

  /** The figures of each tenth of the measured phase, or of each interval if there are fewer. */
  public static List<Figures> ofParts(Analysis analysis) throws IOException {
    Run run = analysis.run();
    List<Slice> slices =
        run.slices().stream()
            .filter(slice -> slice.startMillis() + slice.endMillis() < 2 * run.measuredMillis())
            .toList();
    int count = Math.min(PARTS, slices.size());
    List<Figures> parts = new ArrayList<>();
    try (HistogramLog log = run.histograms()) {
      for (int part = 0; part < count; part++) {
        List<Slice> some =
            slices.subList(part * slices.size() / count, (part + 1) * slices.size() / count);
        long from = some.getFirst().startMillis();
        long to = some.getLast().endMillis();
        ServerUsage server = analysis.server().around(from, to);
        parts.add(of(run.plan(), tallies(run.plan(), some, log), to - from, server, 0));
      }
    }
    return parts;
  }

  private static List<Tally> tallies(Plan plan, List<Slice> slices, HistogramLog log)
      throws IOException {
    List<Tally> tallies = Stream.generate(Tally::new).limit(plan.operations().size()).toList();
    for (Slice slice : slices) {
      HistogramLog.Entry entry = log.next();
      for (int i = 0; i < tallies.size(); i++) {
        tallies
            .get(i)
            .add(slice.interval().operations().get(i), entry.latency(i), SparseHistogram.EMPTY);
      }
    }
    return tallies;
  }

  private static Figures of(
      Plan plan, List<Tally> operations, long millis, ServerUsage server, int samplesBeyond) {
    Figures figures = new Figures(new LinkedHashMap<>());
    Tally total = new Tally();
    operations.forEach(total::add);
    figures.putLoad(null, total, millis, samplesBeyond);
    Double cpuNanos = server.cpuNanosPerOperation();
    figures.put(
        new Metric(Metric.Kind.SERVER_CPU, null), cpuNanos == null ? null : cpuNanos / 1000);
    figures.put(new Metric(Metric.Kind.MEMORY, null), server.peak(ServerSample::memoryBytes));
    for (int i = 0; operations.size() > 1 && i < operations.size(); i++) {
      figures.putLoad(
          plan.operations().get(i).fullName(), operations.get(i), millis, samplesBeyond);
    }
    return figures;
  }

  private void putLoad(@Nullable String operation, Tally tally, long millis, int samplesBeyond) {
    put(new Metric(Metric.Kind.THROUGHPUT, operation), tally.counts().ok() * 1000.0 / millis);
    for (Metric.Kind kind : Metric.Kind.values()) {
      long needed = samplesBeyond * Tally.samplesNeeded(kind.percentile());
      if (kind.percentile() > 0 && tally.latency().getTotalCount() >= needed) {
        double micros = tally.latency().getValueAtPercentile(kind.percentile()) / 1000.0;
        put(new Metric(kind, operation), micros);
      }
    }
  }

  /** Ratios are taken of logarithms, so only what is above 0 is kept. */
  private void put(Metric metric, @Nullable Number value) {
    if (value != null && value.doubleValue() > 0 && Double.isFinite(value.doubleValue())) {
      byId.put(metric.id(), value.doubleValue());
    }
  }

  public List<Metric> metrics() {
    return byId.keySet().stream().flatMap(id -> Metric.ofId(id).stream()).toList();
  }

  public @Nullable Double get(Metric metric) {
    return byId.get(metric.id());
  }
}
