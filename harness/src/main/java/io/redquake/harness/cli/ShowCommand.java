package io.redquake.harness.cli;

import io.redquake.workloads.BundledScenarios;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "show", description = "Print a bundled scenario, to start your own from.")
final class ShowCommand extends Subcommand {
  @Parameters(paramLabel = "NAME", completionCandidates = Candidates.Scenarios.class)
  String name = "";

  @Override
  public Integer call() {
    out().println(BundledScenarios.text(name).stripTrailing());
    return 0;
  }
}
