package io.redquake.harness.compare;

import io.redquake.harness.run.Runner;
import io.redquake.harness.scenario.Draft;
import io.redquake.harness.scenario.Scenario;
import io.redquake.reports.Reports;
import io.redquake.reports.capacity.CapacityPlan;
import io.redquake.reports.capacity.Step;
import io.redquake.reports.facts.Requirement;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.text.Show;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalDouble;

/** Runs a scenario at one rate after another to find the highest that keeps its thresholds. */
public final class CapacitySteps {
  public static final String DEFAULT_THRESHOLD = "p99 < 10ms";

  private static final double DEFAULT_FIRST_RATE = 10_000;

  private final Runner runner;
  private final Draft draft;
  private final double firstRate;

  /** Checks the scenario before anything is run. */
  public CapacitySteps(Runner runner, Draft given) {
    this.runner = runner;
    Scenario scenario = given.read();
    for (Scenario.StatedThreshold stated : scenario.thresholds()) {
      if (stated.threshold().requirement().metric() == Requirement.Metric.THROUGHPUT) {
        throw new UsageException(
            stated.origin()
                + ": capacity searches for the throughput, so it takes no threshold on it");
      }
    }
    if (scenario.baseline() != null) {
      throw new UsageException("capacity takes no baseline: a baseline is a run at one rate");
    }
    firstRate = Series.highestRate(scenario).orElse(DEFAULT_FIRST_RATE);
    List<Node> fallback =
        scenario.thresholds().isEmpty()
            ? List.of(Node.of("capacity", DEFAULT_THRESHOLD))
            : List.of();
    draft =
        given
            .withThresholds(fallback)
            .with("seed", Node.of("the seed", String.valueOf(scenario.seed())))
            .with(
                "load.duration", Node.of("capacity", scenario.load().duration().toMillis() + "ms"));
    runner.validate(scenario());
  }

  /** At the first rate. */
  public Scenario scenario() {
    return Series.atRate(draft, firstRate);
  }

  public Reports.Outcome run(Path directory, String command, double precision) throws IOException {
    Series series = new Series(runner, directory);
    RateSearch search = new RateSearch(precision);
    List<String> folders = new ArrayList<>();
    Path plan = directory.resolve(RunFiles.CAPACITY);
    // The search ends: each step but a second try narrows a bounded range.
    for (OptionalDouble next = OptionalDouble.of(firstRate); next.isPresent(); ) {
      double rate = next.getAsDouble();
      folders.add(String.format(Locale.ROOT, "step-%02d", folders.size() + 1));
      RunFiles.write(plan, new CapacityPlan(RunFiles.FORMAT, command, folders, false));
      if (!series.run(
          "Step " + folders.size() + ": " + Show.rate(rate),
          Series.atRate(draft, rate),
          folders.getLast())) {
        return series.report();
      }
      series.keepFromNowOn();
      Step step = Step.read(directory, folders.getLast());
      runner.progress().step(Show.plain(Show.word(step.outcome()) + ". " + step.reason()));
      if (step.outcome() == Step.Outcome.STOPPED) {
        return series.report();
      }
      next = search.after(rate, step.outcome(), Objects.requireNonNullElse(step.throughput(), 0.0));
    }
    RunFiles.write(plan, new CapacityPlan(RunFiles.FORMAT, command, folders, true));
    return series.report();
  }
}
