package io.redquake.reports.render;

import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.analysis.ServerUsage;
import io.redquake.reports.analysis.Spikes;
import io.redquake.reports.analysis.Tally;
import io.redquake.reports.compare.Baseline;
import io.redquake.reports.compare.Ratio;
import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.Threshold.Period;
import io.redquake.reports.render.Summary.Tile;
import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Judge;
import io.redquake.reports.verdict.Judgement;
import io.redquake.reports.verdict.Wording;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** The reports of one run. */
public record RunReport(Analysis analysis, Summary summary, Spikes spikes, List<Ratio> baseline)
    implements Report {

  public static RunReport of(Analysis analysis) throws IOException {
    Baseline baseline = Baseline.judge(analysis, Judge.of(analysis));
    return new RunReport(
        analysis, summary(analysis, baseline.judgement()), Spikes.of(analysis), baseline.ratios());
  }

  private static Summary summary(Analysis analysis, Judgement judgement) {
    Plan plan = analysis.plan();
    String shard =
        plan.shard() == null
            ? ""
            : ", shard " + plan.shard().number() + " of " + plan.shard().count();
    boolean measured = analysis.total().counts().scheduled() > 0;
    return new Summary(
        plan.name(),
        analysis.run().serverName(),
        Wording.load(plan.load()) + shard,
        judgement,
        measured ? tiles(analysis) : List.of(),
        measured
            ? List.of(
                RunTables.percentiles(analysis),
                RunTables.nodes(analysis),
                RunTables.faults(analysis))
            : List.of(),
        plan.command(),
        plan.startEpochMillis(),
        analysis.run().measuredMillis() / 1000.0);
  }

  private static List<Tile> tiles(Analysis analysis) {
    Tally total = analysis.total();
    Counts counts = total.counts();
    Double asked = analysis.askedRate();
    boolean closed = analysis.plan().load().closedLoop();
    String latency = closed ? "Service time" : "Latency";
    // The highest of these that the samples support.
    double tail = Tally.supported(total.latency(), 99) == null ? 100 : 99;
    Long steadyTail = Tally.supported(analysis.select(any -> true, Period.STEADY).latency(), tail);
    List<Tile> tiles = new ArrayList<>();
    tiles.add(
        new Tile(
            "Throughput",
            Show.rate(analysis.throughput()),
            closed ? "at full speed" : Show.rate(asked) + " asked"));
    tiles.add(
        new Tile(
            latency + " " + Show.percentile(tail),
            Show.nanos(Tally.supported(total.latency(), tail)),
            analysis.periods().windows().isEmpty() || steadyTail == null
                ? "median " + Show.nanos(Tally.supported(total.latency(), 50))
                : Show.nanos(steadyTail) + " outside faults"));
    tiles.add(
        new Tile(
            "Errors",
            Show.percent(total.errorShare()),
            Show.count(counts.errors()) + " of " + Show.count(counts.scheduled(), "operation")));
    List<Check> checks = analysis.run().all(Check.class);
    if (!checks.isEmpty()) {
      long valid = checks.stream().filter(check -> check.outcome() == Check.Outcome.VALID).count();
      Check.Loss loss = analysis.loss(check -> true);
      String lost =
          loss == null || loss.writes() == 0
              ? "no lost writes seen"
              : (loss.exact() ? "" : "at least ") + Show.count(loss.writes(), "write") + " lost";
      tiles.add(new Tile("Checks valid", valid + " of " + checks.size(), loss == null ? "" : lost));
    }
    ServerUsage server = analysis.server();
    if (server.cpuShare() != null) {
      String hits =
          server.hitRatio() == null ? "" : ", " + Show.percent(server.hitRatio()) + " hits";
      tiles.add(new Tile("Server CPU", Show.percent(server.cpuShare()), "of one core" + hits));
    }
    return tiles;
  }

  @Override
  public List<Table> details() {
    return List.of(
        RunTables.findings(summary.judgement()),
        RunTables.operations(analysis, Period.ALL),
        RunTables.spikes(spikes));
  }

  @Override
  public ObjectNode result() {
    return RunJson.of(this);
  }

  @Override
  public String html() {
    return Html.page("run.jte", this);
  }

  /** What the page's script draws. */
  public ObjectNode charts() {
    return RunCharts.of(analysis, spikes);
  }
}
