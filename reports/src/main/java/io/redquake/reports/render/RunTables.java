package io.redquake.reports.render;

import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.analysis.FaultWindow;
import io.redquake.reports.analysis.GeneratorLoad;
import io.redquake.reports.analysis.Spike;
import io.redquake.reports.analysis.Spikes;
import io.redquake.reports.analysis.Tally;
import io.redquake.reports.compare.Circumstances;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Interval;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.Threshold.Period;
import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Finding;
import io.redquake.reports.verdict.Judgement;
import io.redquake.reports.verdict.Wording;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** The tables of a run's reports. A percentile that too few samples support is a dash. */
public final class RunTables {
  private static final List<Double> PERCENTILES = List.of(50.0, 95.0, 99.0, 99.9, 100.0);

  private RunTables() {}

  private static Table withPercentiles(String title, String... header) {
    return new Table(
        title,
        Stream.concat(Stream.of(header), PERCENTILES.stream().map(Show::percentile)).toList(),
        new ArrayList<>());
  }

  private static List<String> row(Histogram nanos, String... cells) {
    Stream<String> percentiles =
        PERCENTILES.stream().map(percentile -> Show.nanos(Tally.supported(nanos, percentile)));
    return Stream.concat(Stream.of(cells), percentiles).toList();
  }

  /** Of all operations together. */
  public static Table percentiles(Analysis analysis) {
    Map<String, Histogram> rows = new LinkedHashMap<>();
    boolean closed = analysis.plan().load().closedLoop();
    rows.put(closed ? "service time only" : "latency", analysis.total().latency());
    if (!analysis.periods().windows().isEmpty()) {
      rows.put("- steady", analysis.select(any -> true, Period.STEADY).latency());
      rows.put("- in faults", analysis.select(any -> true, Period.FAULTS).latency());
    }
    if (!closed) {
      rows.put("service time", analysis.total().service());
      rows.put("generator's lag", analysis.generator().lag());
    }
    Table table = withPercentiles("Percentiles", "", "samples");
    rows.forEach(
        (name, nanos) -> table.rows().add(row(nanos, name, Show.count(nanos.getTotalCount()))));
    return table;
  }

  public static Table operations(Analysis analysis, Period period) {
    Table table =
        withPercentiles(
            "Operations", "operation", "samples", "ok/s", "failed", "unknown", "unsent");
    for (int i = 0; i < analysis.plan().operations().size(); i++) {
      Tally tally = analysis.operation(i, period);
      long expected = tally.counts().expected();
      table
          .rows()
          .add(
              row(
                  tally.latency(),
                  analysis.plan().operations().get(i).fullName()
                      + (expected == 0 ? "" : " (" + Show.count(expected) + " meant to fail)"),
                  Show.count(tally.counts().scheduled()),
                  Show.number(analysis.throughput(tally, period)),
                  Show.count(tally.counts().failed()),
                  Show.count(tally.counts().unknown()),
                  Show.count(tally.counts().unsent())));
    }
    return table;
  }

  static Table faults(Analysis analysis) {
    Table table =
        Table.of(
            "Faults", "fault", "at", "for", "hit", "errors", "worst", "unavailable", "recovery");
    for (FaultWindow window : analysis.periods().windows()) {
      long start = window.fault().startMillis();
      table.add(
          window.fault().kind(),
          Show.at(start),
          window.fault().end() == null
              ? Show.MISSING
              : Show.millis(window.fault().endMillis() - start),
          Show.count(window.operations()),
          Show.count(window.errors()),
          Show.nanos(window.worstNanos()),
          Show.millis(window.unavailableMillis()),
          Wording.recovery(window.recovery()));
    }
    return table;
  }

  public static Table errors(Analysis analysis) {
    Table table = Table.of("Errors", "kind", "count", "one of the messages");
    for (Interval.ErrorCount error : analysis.errors()) {
      table.add(error.kind(), Show.count(error.count()), error.sample());
    }
    return table;
  }

  static Table findings(Judgement judgement) {
    Table table = Table.of("What the verdict rests on", "outcome", "kind", "name", "detail");
    for (Finding finding : judgement.findings()) {
      table.add(
          finding.verdict().word(), Show.word(finding.subject()), finding.name(), finding.detail());
    }
    return table;
  }

  static Table spikes(Spikes spikes) {
    Table table = Table.of("Latency spikes", "at", "worst", "likely cause", "evidence");
    for (Spike spike : spikes.worst()) {
      table.add(
          Show.at(spike.peakMillis()),
          Show.nanos(spike.peakNanos()),
          spike.title(),
          spike.causes().isEmpty() ? "" : spike.causes().getFirst().evidence());
    }
    return table;
  }

  public static Table nodes(Analysis analysis) {
    Table table =
        Table.of(
            "Nodes", "node", "role", "share", "ok", "errors", "redirects", "p50", "p99", "max");
    for (Fact.NodeLoad node : analysis.run().all(Fact.NodeLoad.class)) {
      table.add(
          node.node(),
          node.role(),
          Show.percent(analysis.shareOf(node)),
          Show.count(node.ok()),
          Show.count(node.errors()),
          Show.count(node.redirects()),
          supported(node, 50, node.p50Micros()),
          supported(node, 99, node.p99Micros()),
          supported(node, 100, node.maxMicros()));
    }
    return table;
  }

  private static String supported(Fact.NodeLoad node, double percentile, long micros) {
    return node.load() < Tally.samplesNeeded(percentile) ? Show.MISSING : Show.nanos(micros * 1000);
  }

  public static Table figures(Analysis analysis) {
    Table table = Table.of("Workload figures", "workload", "figure", "value");
    for (Fact.Figure figure : analysis.run().all(Fact.Figure.class)) {
      String gap = figure.unit().isEmpty() || figure.unit().equals("%") ? "" : " ";
      table.add(
          figure.workload(), figure.name(), Show.number(figure.value()) + gap + figure.unit());
    }
    return table;
  }

  /** Groups of names and values that say what was run, where and against what. */
  public static Map<String, Map<String, String>> setup(Analysis analysis) {
    Plan plan = analysis.plan();
    Map<String, String> load = new LinkedHashMap<>();
    load.put("load", Wording.load(plan.load()));
    if (plan.load().arrivals() != null) {
      load.put("arrivals", plan.load().arrivals());
    }
    load.put("driver", plan.load().driver());
    load.put("threads", String.valueOf(plan.load().threads()));
    load.put("warm-up", Show.millis(plan.load().warmupMillis()));
    load.put("timeout", Show.millis(plan.load().timeoutMillis()));
    load.put("seed", String.valueOf(plan.seed()));
    load.put("lost writes allowed", plan.lostWrites());

    Map<String, String> server = new LinkedHashMap<>();
    server.put("target", plan.target());
    server.put("server", analysis.run().serverName());
    analysis
        .run()
        .last(Fact.Server.class)
        .ifPresent(found -> server.putAll(new TreeMap<>(found.settings())));

    GeneratorLoad generator = analysis.generator();
    Map<String, String> host = Circumstances.host(plan);
    Double cpuSeconds = generator.cpuSeconds();
    host.put("CPU used", cpuSeconds == null ? Show.MISSING : Show.millis(cpuSeconds * 1000));
    host.put("busiest thread", Show.percent(generator.busyShare()));

    Map<String, Map<String, String>> groups = new LinkedHashMap<>();
    groups.put("Load", load);
    groups.put("Server", server);
    groups.put("Generator", host);
    return groups;
  }
}
