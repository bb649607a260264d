package io.redquake.harness.cli;

import io.redquake.harness.fault.FaultPlan;
import io.redquake.harness.scenario.Draft;
import io.redquake.harness.scenario.WorkloadSpec;
import io.redquake.workloads.BundledScenarios;
import picocli.CommandLine.Command;

@Command(name = "list", description = "List the bundled scenarios, workloads and faults.")
final class ListCommand extends Subcommand {
  @Override
  public Integer call() {
    out().println("Scenarios");
    BundledScenarios.names().forEach(name -> row(name, Draft.bundled(name).read().description()));
    out().println("\nWorkloads");
    WorkloadSpec.providers().forEach(provider -> row(provider.name(), provider.description()));
    out().println("\nFaults");
    FaultPlan.kinds().forEach(this::row);
    return 0;
  }

  private void row(String name, String description) {
    out().println("  %-20s %s".formatted(name, description));
  }
}
