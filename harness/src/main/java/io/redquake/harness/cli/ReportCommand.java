package io.redquake.harness.cli;

import io.redquake.reports.Reports;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "report",
    description = "Rebuild every report from a directory, and exit with its verdict.")
final class ReportCommand extends Subcommand {
  @Parameters(
      paramLabel = "DIR",
      description = "Of a run, a comparison or a search for capacity, finished or not.")
  Path directory = Path.of("");

  @Override
  public Integer call() throws IOException {
    return conclude(checked(() -> Reports.build(directory)));
  }
}
