package io.redquake.reports.compare;

import io.redquake.reports.facts.Check;
import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Finding;
import io.redquake.reports.verdict.Finding.Subject;
import io.redquake.reports.verdict.Judgement;
import io.redquake.reports.verdict.Verdict;
import io.redquake.reports.verdict.Wording;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A comparison's verdict is the gravest of its runs'. Being slower fails it only on request. */
public final class ComparisonJudge {
  private ComparisonJudge() {}

  public static Judgement of(Comparison comparison) {
    List<Finding> findings = new ArrayList<>();
    comparison.sides().forEach(side -> findings.addAll(gravest(side, comparison.plannedRounds())));
    findings.add(
        new Finding(
            Subject.RUN,
            "all rounds completed",
            comparison.rounds() < comparison.plannedRounds() ? Verdict.INCONCLUSIVE : Verdict.PASS,
            "Every side completed %d of %s."
                .formatted(comparison.rounds(), Show.count(comparison.plannedRounds(), "round"))));
    String baseline = comparison.baseline().name();
    List<String> outcomes = new ArrayList<>();
    for (Comparison.Candidate candidate : comparison.candidates()) {
      for (Ratio ratio : candidate.ratios()) {
        findings.add(finding(ratio, baseline, candidate.name(), comparison.plan().failIfWorse()));
      }
      outcomes.add(outcome(baseline, candidate));
    }
    return new Judgement(findings, outcomes, remarks(comparison));
  }

  /** Each finding of a side once, from the round in which it was gravest. */
  private static List<Finding> gravest(Side side, int plannedRounds) {
    Map<String, Finding> byName = new LinkedHashMap<>();
    for (int i = 0; i < side.rounds().size(); i++) {
      String where = side.name() + (plannedRounds == 1 ? "" : ", round " + (i + 1)) + ": ";
      for (Finding finding : side.rounds().get(i).judgement().findings()) {
        String name = side.name() + ": " + Show.word(finding.subject()) + " " + finding.name();
        byName.merge(
            name,
            new Finding(Subject.RUN, name, finding.verdict(), where + finding.sentence()),
            (kept, later) -> later.verdict().compareTo(kept.verdict()) > 0 ? later : kept);
      }
    }
    for (Check check : side.rehearsalViolations()) {
      String name = side.name() + ": rehearsal " + check.fullName();
      String detail = side.name() + ", in its rehearsal: " + Show.sentence(check.explanation());
      byName.put(name, new Finding(Subject.RUN, name, Verdict.INCORRECT, detail));
    }
    return List.copyOf(byName.values());
  }

  private static Finding finding(Ratio ratio, String baseline, String candidate, boolean gate) {
    return new Finding(
        Subject.COMPARISON,
        candidate + ": " + ratio.metric().label(),
        gate && ratio.outcome() == Ratio.Outcome.WORSE ? Verdict.FAILED : Verdict.PASS,
        "%s against %s, %s: %s (%s; ratio %s)."
            .formatted(
                candidate,
                baseline,
                ratio.metric().label(),
                Show.word(ratio.outcome()),
                ratio.change(),
                ratio.interval()));
  }

  private static String outcome(String baseline, Comparison.Candidate candidate) {
    List<Ratio> totals = candidate.of(null);
    List<String> clauses =
        Stream.of(
                clause("better in ", totals, Ratio.Outcome.BETTER),
                clause("worse in ", totals, Ratio.Outcome.WORSE),
                clause("the same in ", totals, Ratio.Outcome.SAME),
                clause("undecided in ", totals, Ratio.Outcome.UNDECIDED))
            .filter(clause -> !clause.isEmpty())
            .toList();
    return clauses.isEmpty()
        ? candidate.name() + " and " + baseline + " have no figure in common."
        : "Against "
            + baseline
            + ", "
            + candidate.name()
            + " is "
            + String.join("; ", clauses)
            + ".";
  }

  private static String clause(String opening, List<Ratio> ratios, Ratio.Outcome outcome) {

    String metrics =
        ratios.stream()
            .filter(ratio -> ratio.outcome() == outcome)
            .map(ratio ->
                ratio.metric().label() + (ratio.differs() ? " (" + ratio.change() + ")" : ""))
            .collect(Collectors.joining(", "));
    return metrics.isEmpty() ? "" : opening + metrics;
  }

  private static List<String> remarks(Comparison comparison) {
    List<String> remarks = new ArrayList<>(Circumstances.warnings(comparison.circumstances()));
    if (comparison.rounds() == 1) {
      remarks.add(
          "With one run of each, the intervals come from the noise inside the runs and cannot show"
              + " drift between them. Interleaved rounds can.");
    }
    if (comparison.sides().stream().anyMatch(side -> side.first().plan().load().closedLoop())) {
      remarks.add(Wording.CLOSED_LOOP);
    }
    for (Side side : comparison.sides()) {
      if (side.first().generator().saturated()) {
        remarks.add(
            "With %s the generator was at its limit, so throughput may be its own and not the"
                    .formatted(side.name())
                + " server's. Server CPU per operation depends on that less.");
      }
    }
    return remarks;
  }
}
