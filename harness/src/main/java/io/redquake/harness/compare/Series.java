package io.redquake.harness.compare;

import io.redquake.harness.run.RunFolder;
import io.redquake.harness.run.RunOptions;
import io.redquake.harness.run.Runner;
import io.redquake.harness.scenario.Scenario;
import io.redquake.reports.Reports;
import io.redquake.reports.store.RunReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs made one after another, each in a folder of its own inside one directory. */
final class Series {
  private final Path directory;
  private final List<Path> made = new ArrayList<>();
  private Runner runner;

  Series(Runner runner, Path directory) {
    this.runner = runner;
    this.directory = directory;
  }

  /** Returns whether the series can go on: the run was neither interrupted nor in error. */
  boolean run(String announcement, Scenario scenario, String folder) throws IOException {
    runner.progress().step(announcement);
    made.add(runner.run(scenario, () -> new RunFolder(directory.resolve(folder))));
    // Only the first run waits for --start-at.
    RunOptions options = runner.options();
    runner =
        new Runner(
            new RunOptions(options.allowDisruption(), options.shard(), null),
            runner.progress(),
            runner.interrupt());
    return RunReader.read(made.getLast()).completed() && !runner.interrupt().isRequested();
  }

  /** Left until the end, so that the work does not disturb a measurement. */
  Reports.Outcome report() throws IOException {
    for (Path run : made) {
      Reports.build(run);
    }
    return Reports.build(directory);
  }
}
