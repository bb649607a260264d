package io.redquake.reports.compare;

import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.store.Run;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.store.RunReader;
import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Finding;
import io.redquake.reports.verdict.Judgement;
import io.redquake.reports.verdict.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * A run held against an earlier one: it fails if it is worse by the tolerance and the noise
 * together.
 */
public record Baseline(List<Ratio> ratios, Judgement judgement) {
  private static final Set<Metric.Kind> GATED =
      EnumSet.of(Metric.Kind.THROUGHPUT, Metric.Kind.P50, Metric.Kind.P95, Metric.Kind.P99);

  private static final double QUIET_HOST_MICROS = 1_000;

  /** Throws an {@link IllegalArgumentException} unless the folder holds a completed run. */
  public static Run open(Path folder) throws IOException {
    Run run = RunReader.read(folder);
    if (!run.completed() || run.slices().stream().allMatch(slice -> slice.counts().ok() == 0)) {
      throw new IllegalArgumentException(
          folder + " cannot be a baseline: its run was not completed, or measured nothing");
    }
    return run;
  }

  /** Adds the findings about the plan's baseline, if it has one, to a run's own. */
  public static Baseline judge(Analysis analysis, Judgement own) throws IOException {
    Plan.Baseline plan = analysis.plan().baseline();
    Plan.Shard shard = analysis.plan().shard();
    // A shard has only part of the load; the merged run is judged.
    if (plan == null || (shard != null && shard.count() > 1)) {
      return new Baseline(List.of(), own);
    }
    Profile before;
    try {
      before = profile(analysis.run(), plan);
    } catch (IllegalArgumentException e) {
      return unjudged(own, "The baseline could not be read: " + e.getMessage());
    }
    Profile now = Profile.of(analysis);
    List<Ratio> ratios = Ratios.withinRuns(before, now, 1, metric -> GATED.contains(metric.kind()));
    if (ratios.stream().noneMatch(Ratio::bounded)
        || !analysis.run().completed()
        || analysis.run().last(Fact.PartialLoad.class).isPresent()) {
      return unjudged(own, "Too little was measured to hold this run against its baseline");
    }
    List<Finding> findings = new ArrayList<>();
    for (Ratio ratio : ratios) {
      boolean ownDoing = analysis.generator().wasLimit() || lagCovers(ratio, before, now);
      findings.add(finding(ratio, plan, ownDoing));
    }
    List<String> remarks =
        new ArrayList<>(
            Circumstances.warnings(List.of(before.circumstances(), now.circumstances())).stream()
                .map(warning -> "Baseline and this run: " + warning)
                .toList());
    List<String> hidden =
        ratios.stream()
            .filter(ratio -> ratio.worseBy() > plan.tolerance())
            .filter(ratio -> !ratio.surelyWorseBy(plan.tolerance()))
            .filter(ratio -> ratio.metric().operation() == null)
            .map(ratio -> ratio.metric().label() + " is " + ratio.change())
            .toList();
    if (!hidden.isEmpty()) {
      remarks.add(
          "Against the baseline %s, but that is within the noise."
              .formatted(String.join(" and ", hidden)));
    }
    return new Baseline(ratios, own.with(findings, remarks));
  }

  private static Baseline unjudged(Judgement own, String why) {
    Finding finding =
        new Finding(Finding.Subject.BASELINE, "baseline", Verdict.INCONCLUSIVE, Show.sentence(why));
    return new Baseline(List.of(), own.with(List.of(finding), List.of()));
  }

  /** The run keeps a copy, so that its report can be rebuilt when the baseline is gone. */
  private static Profile profile(Run run, Plan.Baseline plan) throws IOException {
    Path copy = run.directory().resolve(RunFiles.BASELINE);
    if (Files.exists(copy)) {
      return RunFiles.read(copy, Profile.class);
    }
    Profile profile = Profile.of(new Analysis(open(Path.of(plan.folder()))));
    RunFiles.write(copy, profile);
    return profile;
  }

  /** Whether the generator's delays doubled, and grew by about as much as a latency did. */
  private static boolean lagCovers(Ratio ratio, Profile before, Profile now) {
    return !ratio.metric().higherIsBetter()
        && now.stallMicros() > Math.max(2 * before.stallMicros(), QUIET_HOST_MICROS)
        && now.stallMicros() - before.stallMicros()
            >= 0.9 * (ratio.candidateValue() - ratio.baselineValue());
  }

  private static Finding finding(Ratio ratio, Plan.Baseline plan, boolean ownDoing) {
    Metric metric = ratio.metric();
    boolean regressed = ratio.surelyWorseBy(plan.tolerance());
    String detail =
        "Against the baseline, %s is %s: %s, was %s (ratio %s; tolerance %s)."
            .formatted(
                metric.label(),
                ratio.change(),
                metric.show(ratio.candidateValue()),
                metric.show(ratio.baselineValue()),
                ratio.interval(),
                Show.percent(plan.tolerance()));
    if (regressed && ownDoing) {
      String why = " The generator's own delays may account for that.";
      return new Finding(
          Finding.Subject.BASELINE, metric.label(), Verdict.INCONCLUSIVE, detail + why, true);
    }
    return new Finding(
        Finding.Subject.BASELINE,
        metric.label(),
        regressed ? Verdict.FAILED : Verdict.PASS,
        detail);
  }
}
