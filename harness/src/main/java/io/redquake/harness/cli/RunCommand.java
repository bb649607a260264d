package io.redquake.harness.cli;

import io.redquake.harness.run.RunFolder;
import io.redquake.harness.run.Runner;
import io.redquake.harness.scenario.Draft;
import io.redquake.harness.scenario.Scenario;
import io.redquake.harness.scenario.Variants;
import io.redquake.reports.Reports;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Run a scenario, or what the flags alone describe.")
final class RunCommand extends Subcommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "SCENARIO",
      completionCandidates = Candidates.Scenarios.class,
      description = "A YAML file, or a bundled scenario's name.")
  @Nullable String scenarioName;

  @Mixin TargetFlag target = new TargetFlag();
  @Mixin ScenarioFlags flags = new ScenarioFlags();

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "The run's directory (default: a new one under redquake-runs).")
  @Nullable Path outFolder;

  @Override
  public Integer call() throws IOException {
    Draft draft = target.applyTo(flags.draft(scenarioName));
    Scenario scenario = draft.read();
    if (!Variants.of(draft).sides().isEmpty()) {
      out().println("This runs the scenario without its variants; 'redquake compare' runs those.");
    }
    Reports.Outcome outcome;
    try (ConsoleProgress progress = progress()) {
      Runner runner = new Runner(flags.options(), progress, main.interrupt());
      outcome =
          Reports.build(
              runner.run(
                  scenario,
                  () ->
                      outFolder == null
                          ? RunFolder.fresh(scenario.name())
                          : new RunFolder(outFolder)));
    }
    out().println(outcome.summary().stripTrailing());
    return outcome.exitCode();
  }
}
