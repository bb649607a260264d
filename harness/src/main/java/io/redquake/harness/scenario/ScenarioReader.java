package io.redquake.harness.scenario;

import io.redquake.harness.fault.FaultPlan;
import io.redquake.harness.scenario.Scenario.Expectations;
import io.redquake.harness.scenario.Scenario.StatedThreshold;
import io.redquake.harness.target.TargetSpec;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.Threshold;
import io.redquake.workloads.api.Timetable;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import io.redquake.workloads.settings.UsageException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the top level of a scenario. */
final class ScenarioReader {
  private ScenarioReader() {}

  static Scenario read(Draft draft, Settings scenario) {
    return scenario.readWhole(settings -> readKeys(draft, settings));
  }

  private static Scenario readKeys(Draft draft, Settings scenario) {
    Optional<String> givenName = scenario.find("name", Type.TEXT).filter(text -> !text.isBlank());
    String description = scenario.find("description", Type.TEXT).orElse("");
    long seed = scenario.get("seed", Type.SEED, ThreadLocalRandom.current().nextLong(1L << 31));
    TargetSpec target = scenario.section("target", "use", TargetSpec::read);
    String keyPrefix = scenario.get("key-prefix", Type.TEXT, "rq:");
    // Its place in the resolved scenario is here, though the workloads may decide its defaults.
    scenario.resolveAs("load", "");
    if (NodePaths.child(draft.root(), "workloads").map(Node::asList).orElse(List.of()).isEmpty()) {
      scenario.override("workloads", Node.of(draft.root().origin(), WorkloadSpec.DEFAULT));
    }
    List<WorkloadSpec> workloads = WorkloadSpec.readAll(scenario, draft.workloadParameters());
    Timetable timetable = TimetableLoad.timetableOf(scenario, workloads);
    LoadSection load =
        scenario.section(
            "load",
            "",
            section ->
                timetable == null
                    ? LoadSection.read(section)
                    : TimetableLoad.read(section, timetable));
    FaultPlan faults = FaultPlan.read(scenario, seed, load.plan().duration());
    Expectations expect = scenario.section("expect", "", ScenarioReader::expectations);
    List<StatedThreshold> thresholds = thresholds(scenario, draft.thresholds());
    Plan.Baseline baseline =
        scenario.section("baseline", "run", ScenarioReader::baseline).orElse(null);
    if (baseline == null) {
      scenario.resolveAs("baseline", null);
    }
    if (scenario.section(Variants.KEY, "", Variants::read).sides().isEmpty()) {
      scenario.resolveAs(Variants.KEY, null);
    }
    String name = givenName.orElseGet(() -> defaultName(draft, workloads));
    scenario.resolveAs("name", name);
    return new Scenario(
        name,
        description,
        seed,
        target,
        keyPrefix,
        load.plan(),
        load.driver(),
        load.replication(),
        workloads,
        faults,
        expect,
        thresholds,
        baseline,
        Yaml.write(scenario.resolved()));
  }

  private static String defaultName(Draft draft, List<WorkloadSpec> workloads) {
    return draft.defaultName().isEmpty()
        ? workloads.stream().map(WorkloadSpec::name).collect(Collectors.joining("+"))
        : draft.defaultName();
  }

  static Expectations expectations(Settings expect) {
    return new Expectations(
        expect.get("lost-writes", Allowance.TYPE, Allowance.NONE),
        expect.get("stale-reads", Allowance.TYPE, Allowance.ANY),
        expect.get("check-budget", Type.DURATION, Duration.ofMinutes(5)));
  }

  static Optional<Plan.Baseline> baseline(Settings baseline) {
    Optional<String> folder =
        baseline.find("run", Type.TEXT).map(run -> baseline.file(run).toString());
    baseline.resolveAs("run", folder.orElse(null));
    // Above what identical runs drift by, which two single runs cannot show as noise.
    double tolerance = baseline.get("tolerance", Type.SHARE, 0.2);
    return folder.map(run -> new Plan.Baseline(run, tolerance));
  }

  private static List<StatedThreshold> thresholds(Settings scenario, List<Node> fromFlags) {
    List<StatedThreshold> flagged =
        fromFlags.stream()
            .map(flag -> threshold(flag.origin(), flag.asText("threshold"), null, null))
            .toList();
    List<StatedThreshold> all =
        new ArrayList<>(scenario.sections("thresholds", "require", ScenarioReader::threshold));
    all.removeIf(own -> flagged.stream().anyMatch(flag -> figure(flag).equals(figure(own))));
    all.addAll(flagged);
    List<String> texts = all.stream().map(stated -> stated.threshold().text()).toList();
    scenario.resolveAs("thresholds", texts.isEmpty() ? null : texts);
    return all;
  }

  /** A threshold's text without its limit, such as {@code p99 of cache}. */
  private static String figure(StatedThreshold stated) {
    Threshold threshold = stated.threshold();
    String metric = threshold.require().replaceFirst("\\h*[<>=\u2264\u2265].*", "");
    return new Threshold(Settings.normalName(metric), threshold.of(), threshold.during()).text();
  }

  static StatedThreshold threshold(Settings entry) {
    return threshold(
        entry.origin("require"),
        entry.require("require", Type.TEXT),
        entry.find("of", Type.TEXT).orElse(null),
        entry.find("during", Type.TEXT).orElse(null));
  }

  private static StatedThreshold threshold(
      String origin, String text, @Nullable String of, @Nullable String during) {
    try {
      return new StatedThreshold(Threshold.parse(text, of, during), origin);
    } catch (IllegalArgumentException e) {
      throw new UsageException(origin + ": " + e.getMessage());
    }
  }
}
