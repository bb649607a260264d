package io.redquake.reports.compare;

import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.analysis.Tally;
import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Threshold.Period;
import io.redquake.reports.store.Run;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.store.RunReader;
import io.redquake.reports.verdict.Judge;
import io.redquake.reports.verdict.Judgement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One target or variant of a comparison, over all the rounds that were begun. */
public final class Side {
  /**
   * One run of this side.
   *
   * @param folder relative to the comparison's
   */
  public record Round(
      String folder, boolean completed, Judgement judgement, Figures figures, List<Check> checks) {}

  private final String name;
  private final List<Round> rounds = new ArrayList<>();
  private final List<Check> rehearsalViolations = new ArrayList<>();
  private final Tally total = new Tally();
  private final Map<String, Tally> operations = new LinkedHashMap<>();
  private final Observations observations = new Observations();
  private @Nullable Analysis first;
  private long measuredMillis;

  Side(Path directory, ComparisonPlan.Side plan) throws IOException {
    name = plan.name();
    String rehearsal = plan.rehearsal();
    if (rehearsal != null && RunFiles.isTaken(directory.resolve(rehearsal))) {
      RunReader.read(directory.resolve(rehearsal)).all(Check.class).stream()
          .filter(check -> check.outcome() == Check.Outcome.INVALID)
          .forEach(rehearsalViolations::add);
    }
    for (String folder : plan.runs()) {
      if (!Files.exists(directory.resolve(folder).resolve(RunFiles.EVENTS))) {
        break;
      }
      add(folder, new Analysis(RunReader.read(directory.resolve(folder))));
    }
  }

  private void add(String folder, Analysis analysis) throws IOException {
    Run run = analysis.run();
    first = first == null ? analysis : first;
    Judgement judgement = Baseline.judge(analysis, Judge.of(analysis)).judgement();
    rounds.add(
        new Round(folder, run.completed(), judgement, Figures.of(analysis), run.all(Check.class)));
    measuredMillis += analysis.millis(Period.ALL);
    total.add(analysis.total());
    observations.add(analysis);
    for (int i = 0; i < run.plan().operations().size(); i++) {
      operations
          .computeIfAbsent(run.plan().operations().get(i).fullName(), _ -> new Tally())
          .add(analysis.operation(i, Period.ALL));
    }
  }

  public String name() {
    return name;
  }

  /** A rehearsal's figures are dropped, but what it proved wrong is wrong. */
  List<Check> rehearsalViolations() {
    return rehearsalViolations;
  }

  public List<Round> rounds() {
    return rounds;
  }

  /** The figures of the rounds up to the first that was not completed. */
  public List<Figures> completedFigures() {
    return rounds.stream().takeWhile(Round::completed).map(Round::figures).toList();
  }

  /** The first round in full. Only a side with rounds has one. */
  public Analysis first() {
    if (first == null) {
      throw new IllegalStateException(name + " has no round");
    }
    return first;
  }

  /** All rounds added up: of one operation, or of all if that is null. */
  public Tally tally(@Nullable String operation) {
    return operation == null ? total : operations.getOrDefault(operation, new Tally());
  }

  public List<String> operations() {
    return List.copyOf(operations.keySet());
  }

  public Observations observations() {
    return observations;
  }

  /** Of all rounds, as their throughput counts it. */
  public long measuredMillis() {
    return measuredMillis;
  }
}
