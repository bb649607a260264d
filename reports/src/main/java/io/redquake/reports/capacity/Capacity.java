package io.redquake.reports.capacity;

import io.redquake.reports.store.RunFiles;
import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Finding;
import io.redquake.reports.verdict.Judgement;
import io.redquake.reports.verdict.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * What a search for capacity has found.
 *
 * @param steps in the order in which they ran
 */
public record Capacity(List<Step> steps) {

  public static Capacity read(Path directory, CapacityPlan plan) throws IOException {
    List<Step> steps = new ArrayList<>();
    for (String folder : plan.steps()) {
      if (Files.exists(directory.resolve(folder).resolve(RunFiles.EVENTS))) {
        steps.add(Step.read(directory, folder));
      }
    }
    if (steps.isEmpty()) {
      throw new IllegalArgumentException(directory + " is a search of which no run is there");
    }
    return new Capacity(steps);
  }

  /** The highest rate that was kept. */
  public Optional<Step> best() {
    return steps.stream()
        .filter(step -> step.outcome() == Step.Outcome.KEPT)
        .max(Comparator.comparingDouble(Step::rate));
  }

  /** The last try of the lowest rate above the best. */
  public Optional<Step> limit() {
    double best = best().map(Step::rate).orElse(0.0);
    return steps.reversed().stream()
        .filter(step -> step.rate() > best && step.outcome() != Step.Outcome.STOPPED)
        .min(Comparator.comparingDouble(Step::rate));
  }

  public boolean generatorWasLimit() {
    return limit().filter(step -> step.outcome() == Step.Outcome.GENERATOR).isPresent();
  }

  public Judgement judgement(boolean finished) {
    List<Finding> findings = new ArrayList<>();
    Step last = steps.getLast();
    if (last.outcome() == Step.Outcome.STOPPED) {
      // What an interrupted step missed says nothing against the search.
      Verdict verdict = last.judgement().verdict();
      findings.add(
          finding(
              "completed", verdict == Verdict.FAILED ? Verdict.INCONCLUSIVE : verdict, at(last)));
    } else {
      findings.add(
          finished
              ? finding("completed", Verdict.PASS, "The search was completed.")
              : finding("completed", Verdict.INCONCLUSIVE, "The search did not reach its end."));
    }
    Finding found = found(finished);
    findings.add(found);
    best().ifPresent(step -> findings.addAll(step.judgement().findings()));
    return new Judgement(findings, List.of(found.detail()), List.of());
  }

  private Finding found(boolean finished) {
    Step limit = limit().orElse(null);
    String kept =
        best()
            .map(step -> "The highest rate that kept the thresholds was " + Show.rate(step.rate()))
            .orElse("No rate kept the thresholds");
    if (limit == null) {
      return finding("capacity", Verdict.INCONCLUSIVE, kept + ", and no limit was reached.");
    }
    if (limit.outcome() == Step.Outcome.GENERATOR) {
      String detail = kept + ", but the generator was the limit: the server may take more. ";
      return finding("capacity", Verdict.INCONCLUSIVE, detail + at(limit));
    }
    boolean decided = finished && limit.outcome() == Step.Outcome.MISSED;
    Verdict verdict = best().isPresent() ? Verdict.PASS : Verdict.FAILED;
    return finding("capacity", decided ? verdict : Verdict.INCONCLUSIVE, kept + ". " + at(limit));
  }

  private static String at(Step step) {
    return "At " + Show.rate(step.rate()) + ": " + step.reason();
  }

  private static Finding finding(String name, Verdict verdict, String detail) {
    return new Finding(Finding.Subject.CAPACITY, name, verdict, detail);
  }
}
