package io.redquake.harness.cli;

import io.redquake.harness.run.Cleanup;
import io.redquake.harness.run.RunFolder;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "cleanup", description = "Remove what a killed run left on somebody's server.")
final class CleanupCommand extends Subcommand {
  @Parameters(paramLabel = "DIR", description = "The run's directory.")
  Path folder = Path.of("");

  @Mixin TargetFlag target = new TargetFlag();

  @Override
  public Integer call() {
    out().println(Cleanup.after(new RunFolder(folder), target::applyTo));
    return 0;
  }
}
