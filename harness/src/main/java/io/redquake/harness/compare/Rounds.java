package io.redquake.harness.compare;

import io.redquake.harness.run.Runner;
import io.redquake.harness.scenario.Draft;
import io.redquake.harness.scenario.Scenario;
import io.redquake.reports.Reports;
import io.redquake.reports.compare.ComparisonPlan;
import io.redquake.reports.store.RunFiles;
import io.redquake.workloads.settings.Node;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.IntStream;

/** The same seeded work on each side in turn, round after round. */
public final class Rounds {
  private final Runner runner;
  private final List<Scenario> scenarios = new ArrayList<>();
  private final List<ComparisonPlan.Side> sides = new ArrayList<>();
  private final Map<String, Scenario> rehearsals = new LinkedHashMap<>();
  private final int count;

  /** Checks every side before any is run. */
  public Rounds(Runner runner, List<Variant> variants, int count) {
    this.runner = runner;
    this.count = count;
    // Unless the scenario has a seed, each reading would draw its own.
    Node seed = Node.of("the seed", String.valueOf(variants.getFirst().draft().read().seed()));
    Set<String> drivers = new HashSet<>();
    for (Variant variant : variants) {
      Scenario scenario = variant.draft().with("seed", seed).read();
      runner.validate(scenario);
      scenarios.add(scenario);
      String folder =
          sides.size()
              + 1
              + "-"
              + variant.name().replaceAll("\\W+", "-").replaceFirst("(.{40}).*", "$1");
      List<String> runs =
          IntStream.rangeClosed(1, count)
              .mapToObj(round -> String.format(Locale.ROOT, "%s/round-%02d", folder, round))
              .toList();
      String rehearsal = drivers.add(scenario.driver().name()) ? folder + "/rehearsal" : null;
      if (rehearsal != null) {
        rehearsals.put(rehearsal, brief(variant.draft(), scenario));
      }
      sides.add(new ComparisonPlan.Side(variant.name(), runs, rehearsal));
    }
  }

  /**
   * Two seconds of the same load. A driver's first run is slowed by the JIT compiler, which would
   * count against the side that happens to go first.
   */
  private static Scenario brief(Draft full, Scenario scenario) {
    Draft draft =
        new Draft(
            full.root(), full.defaultName(), full.folder(), full.workloadParameters(), List.of());
    for (String assignment :
        List.of("faults=[]", "thresholds=[]", "load.warmup=1s", "load.duration=1s")) {
      draft = draft.set("the rehearsal", assignment);
    }
    OptionalDouble rate = Series.highestRate(scenario);
    return rate.isPresent() ? Series.atRate(draft, rate.getAsDouble()) : draft.read();
  }

  /** The baseline's. */
  public Scenario scenario() {
    return scenarios.getFirst();
  }

  public Reports.Outcome run(Path directory, String command, boolean failIfWorse)
      throws IOException {
    RunFiles.write(
        directory.resolve(RunFiles.COMPARISON),
        new ComparisonPlan(RunFiles.FORMAT, command, sides, failIfWorse));
    Series series = new Series(runner, directory);
    for (Map.Entry<String, Scenario> rehearsal : rehearsals.entrySet()) {
      // Whatever stops a rehearsal stops the first round too, which then reports it.
      series.run("Rehearsal", rehearsal.getValue(), rehearsal.getKey());
    }
    boolean goOn = true;
    for (int turn = 0; goOn && turn < count * sides.size(); turn++) {
      int round = turn / sides.size();
      if (round > 0) {
        series.keepFromNowOn();
      }
      // Each round begins one side later, so that none always runs first or on a warmer machine.
      int side = (turn + round) % sides.size();
      goOn =
          series.run(
              "Round " + (round + 1) + " of " + count + ": " + sides.get(side).name(),
              scenarios.get(side),
              sides.get(side).runs().get(round));
    }
    return series.report();
  }
}
