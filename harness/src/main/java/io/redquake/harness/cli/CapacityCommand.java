package io.redquake.harness.cli;

import io.redquake.harness.compare.CapacitySteps;
import io.redquake.harness.run.Runner;
import io.redquake.harness.scenario.Draft;
import io.redquake.reports.Reports;
import io.redquake.workloads.settings.Units;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "capacity",
    description = {
      "Find the highest rate that keeps the thresholds.",
      "The search starts at --rate, and each step lasts --duration. Without a threshold it keeps "
          + CapacitySteps.DEFAULT_THRESHOLD
          + "."
    })
final class CapacityCommand extends Subcommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "SCENARIO",
      description = "A YAML file, or a bundled scenario's name.")
  @Nullable String scenarioName;

  @Option(
      names = "--precision",
      paramLabel = "PERCENT",
      description = "Stop when a rate this much above the best was not kept (default: 10%%).")
  String precision = "10%";

  @Mixin TargetFlag target = new TargetFlag();
  @Mixin ScenarioFlags flags = new ScenarioFlags();
  @Mixin OutFlag destination = new OutFlag();

  @Override
  public Integer call() throws IOException {
    double share = precisionShare();
    Draft draft = target.applyTo(flags.draft(scenarioName));
    List<String> ownFlags = new ArrayList<>(List.of("--precision", precision));
    ownFlags.addAll(flags.allowDisruption ? List.of("--allow-disruption") : List.of());
    Reports.Outcome outcome;
    try (ConsoleProgress progress = progress()) {
      CapacitySteps steps =
          new CapacitySteps(new Runner(flags.options(), progress, main.interrupt()), draft);
      Path directory = destination.create("capacity-" + steps.scenario().name());
      outcome =
          steps.run(
              directory, OutFlag.keep(directory, steps.scenario(), "capacity", ownFlags), share);
    }
    return conclude(outcome);
  }

  private double precisionShare() {
    String hint = "--precision must be from 1% to 100%, not '" + precision + "'";
    try {
      double share = Units.share(precision);
      if (share < 0.01 || share > 1) {
        throw new UsageException(hint);
      }
      return share;
    } catch (IllegalArgumentException e) {
      throw new UsageException(hint);
    }
  }
}
