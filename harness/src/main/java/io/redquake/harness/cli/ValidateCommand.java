package io.redquake.harness.cli;

import io.redquake.harness.run.Interrupt;
import io.redquake.harness.run.Progress;
import io.redquake.harness.run.Runner;
import io.redquake.harness.scenario.Scenario;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "validate", description = "Check a scenario without running it.")
final class ValidateCommand extends Subcommand {
  @Parameters(
      paramLabel = "SCENARIO",
      completionCandidates = Candidates.Scenarios.class,
      description = "A YAML file, or a bundled scenario's name.")
  String scenarioName = "";

  @Option(names = "--print", description = "Print it with every default filled in.")
  boolean print;

  @Mixin TargetFlag target = new TargetFlag();
  @Mixin ScenarioFlags flags = new ScenarioFlags();

  @Override
  public Integer call() {
    Scenario scenario = target.applyTo(flags.draft(scenarioName)).read();
    new Runner(flags.options(), Progress.SILENT, new Interrupt()).validate(scenario);
    if (print) {
      out().println(scenario.resolvedYaml().stripTrailing());
    } else {
      out().println("The scenario '" + scenario.name() + "' is valid.");
      scenario.faults().schedule().forEach(line -> out().println("  " + line));
    }
    return 0;
  }
}
