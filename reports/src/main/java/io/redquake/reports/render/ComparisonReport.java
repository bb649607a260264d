package io.redquake.reports.render;

import io.redquake.reports.compare.Circumstances;
import io.redquake.reports.compare.Comparison;
import io.redquake.reports.compare.ComparisonJudge;
import io.redquake.reports.compare.Metric;
import io.redquake.reports.compare.Ratio;
import io.redquake.reports.compare.Side;
import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Judgement;
import io.redquake.reports.verdict.Verdict;
import io.redquake.reports.verdict.Wording;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The reports of a comparison. */
public record ComparisonReport(Comparison comparison, Summary summary) implements Report {

  public static ComparisonReport of(Comparison comparison) {
    Plan plan = comparison.baseline().first().plan();
    Judgement judgement = ComparisonJudge.of(comparison);
    Summary summary =
        new Summary(
            plan.name(),
            comparison.sides().stream().map(Side::name).collect(Collectors.joining(", ")),
            Show.count(comparison.rounds(), "round") + " of " + Wording.load(plan.load()),
            judgement,
            List.of(),
            Stream.concat(
                    SideTables.of(comparison.sides()).stream(),
                    Stream.of(
                        ratios(
                            comparison, "Ratios over the rounds", candidate -> candidate.of(null))))
                .toList(),
            comparison.plan().command(),
            plan.startEpochMillis(),
            comparison.sides().stream().mapToLong(Side::measuredMillis).sum() / 1000.0);
    return new ComparisonReport(comparison, summary);
  }

  private static Table ratios(
      Comparison comparison, String title, Function<Comparison.Candidate, List<Ratio>> wanted) {
    String baseline = comparison.baseline().name();
    Table table =
        Table.of(title, "candidate", "metric", baseline, "its own", "ratio", "interval", "outcome");
    for (Comparison.Candidate candidate : comparison.candidates()) {
      for (Ratio ratio : wanted.apply(candidate)) {
        Metric metric = ratio.metric();
        table.add(
            candidate.name(),
            metric.label(),
            metric.show(ratio.baselineValue()),
            metric.show(ratio.candidateValue()),
            Ratio.times(ratio.ratio()),
            ratio.interval(),
            Show.word(ratio.outcome()));
      }
    }
    return table;
  }

  @Override
  public List<Table> details() {
    Table differences =
        ratios(
            comparison,
            "Operations that differ",
            candidate ->
                candidate.ratios().stream()
                    .filter(ratio -> ratio.metric().operation() != null && ratio.differs())
                    .toList());
    return List.of(differences, checks());
  }

  /** Each check's worst outcome on each side. */
  public Table checks() {
    Table table = sideBySide("Checks");
    List<Side> sides = comparison.sides();
    addRow(table, "verdict", sides.stream().map(side -> verdict(side).word()));
    addRow(
        table,
        "errors",
        sides.stream()
            .map(side -> side.tally(null).counts())
            .map(all -> Show.count(all.errors()) + " of " + Show.count(all.scheduled())));
    for (String name :
        sides.stream().flatMap(ComparisonReport::checks).map(Check::fullName).distinct().toList()) {
      addRow(table, name, sides.stream().map(side -> outcome(side, name)));
    }
    return table;
  }

  private static Stream<Check> checks(Side side) {
    return side.rounds().stream().flatMap(round -> round.checks().stream());
  }

  private static Optional<Check> worst(Side side, String name) {
    return checks(side)
        .filter(check -> check.fullName().equals(name))
        .max(Comparator.comparing(check -> Verdict.of(check.outcome())));
  }

  private static String outcome(Side side, String name) {
    return worst(side, name).map(check -> Show.word(check.outcome())).orElse(Show.MISSING);
  }

  /** The worst finding of each of a side's checks. */
  public static List<Check> worstChecks(Side side) {
    return checks(side)
        .map(Check::fullName)
        .distinct()
        .flatMap(name -> worst(side, name).stream())
        .toList();
  }

  private static Verdict verdict(Side side) {
    return side.rounds().stream()
        .map(round -> round.judgement().verdict())
        .max(Verdict::compareTo)
        .orElseThrow();
  }

  /** The part of the setup in which the sides differ. */
  public Table differences() {
    Table table = sideBySide("Where the sides differ");
    setup().rows().stream().filter(ComparisonReport::differs).forEach(table.rows()::add);
    return table;
  }

  /** The rest of the setup, by name. */
  public Map<String, String> sharedSetup() {
    Map<String, String> shared = new LinkedHashMap<>();
    setup().rows().stream()
        .filter(row -> !differs(row))
        .forEach(row -> shared.put(row.getFirst(), row.get(1)));
    return shared;
  }

  private static boolean differs(List<String> row) {
    return row.stream().skip(1).distinct().count() > 1;
  }

  /** Versions, settings and hosts. */
  private Table setup() {
    Table table = sideBySide("Setup");
    List<Function<Circumstances, Map<String, String>>> parts =
        List.of(Circumstances::server, Circumstances::scenario, Circumstances::host);
    for (Function<Circumstances, Map<String, String>> part : parts) {
      Circumstances.sideBySide(comparison.circumstances(), part)
          .forEach((name, values) -> addRow(table, name, values.stream()));
    }
    addRow(
        table,
        "seed",
        comparison.sides().stream().map(side -> String.valueOf(side.first().plan().seed())));
    return table;
  }

  private Table sideBySide(String title) {
    Stream<String> names = comparison.sides().stream().map(Side::name);
    return new Table(title, Stream.concat(Stream.of(""), names).toList(), new ArrayList<>());
  }

  private static void addRow(Table table, String name, Stream<String> cells) {
    table.rows().add(Stream.concat(Stream.of(name), cells).toList());
  }

  @Override
  public ObjectNode result() {
    ObjectNode result = Json.result("comparison", summary).put("rounds", comparison.rounds());
    ArrayNode comparisons = result.putArray("comparisons");
    for (Comparison.Candidate candidate : comparison.candidates()) {
      for (Ratio ratio : candidate.ratios()) {
        comparisons.add(Json.ratio(ratio, comparison.baseline().name(), candidate.name()));
      }
    }
    ArrayNode sides = result.putArray("sides");
    for (Side side : comparison.sides()) {
      ObjectNode node =
          sides
              .addObject()
              .put("name", side.name())
              .put("target", side.first().plan().target())
              .put("server", side.first().run().serverName())
              .put("verdict", verdict(side).word());
      side.observations().means().forEach(node.putObject("observed")::put);
      worstChecks(side).stream().map(RunJson::check).forEach(node.putArray("checks")::add);
      ArrayNode rounds = node.putArray("rounds");
      for (Side.Round round : side.rounds()) {
        rounds
            .addObject()
            .put("folder", round.folder())
            .put("verdict", round.judgement().verdict().word())
            .set("figures", RunFiles.JSON.valueToTree(round.figures()));
      }
    }
    return result;
  }

  @Override
  public String html() {
    return Html.page("comparison.jte", this);
  }

  /** What the page's script draws. */
  public ObjectNode charts() {
    return ComparisonCharts.of(comparison);
  }
}
