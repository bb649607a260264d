package io.redquake.harness.cli;

import io.redquake.reports.Reports;
import io.redquake.reports.merge.Merge;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "merge", description = "Join the shards of one run into one report and verdict.")
final class MergeCommand extends Subcommand {
  @Parameters(arity = "1..*", paramLabel = "DIR", description = "The shards' run directories.")
  List<Path> shards = new ArrayList<>();

  @Mixin OutFlag destination = new OutFlag();

  @Override
  public Integer call() throws IOException {
    Merge merge = checked(() -> Merge.of(shards));
    Path directory = destination.create("merged");
    return conclude(checked(() -> Reports.build(merge.writeTo(directory))));
  }
}
