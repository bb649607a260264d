package io.redquake.harness.compare;

import io.redquake.harness.run.Progress;
import io.redquake.harness.run.RunFolder;
import io.redquake.harness.run.RunOptions;
import io.redquake.harness.run.Runner;
import io.redquake.harness.scenario.Draft;
import io.redquake.harness.scenario.Scenario;
import io.redquake.reports.Reports;
import io.redquake.reports.facts.Interval;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.store.RunReader;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.UsageException;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** Runs made one after another, each in a folder of its own inside one directory. */
final class Series {
  private final Path directory;
  private final List<Path> made = new ArrayList<>();
  private final Progress progress;
  private Runner runner;
  private boolean worthKeeping;

  Series(Runner runner, Path directory) {
    progress = runner.progress();
    // Each run's own steps would bury the series' announcements.
    Progress figuresOnly =
        new Progress() {
          @Override
          public void measured(
              Interval interval, long millis, List<Histogram> latency, List<String> faults) {
            progress.measured(interval, millis, latency, faults);
          }
        };
    this.runner = new Runner(runner.options(), figuresOnly, runner.interrupt());
    this.directory = directory;
  }

  /** Empty for a closed loop. */
  static OptionalDouble highestRate(Scenario scenario) {
    return scenario.load().stages().stream()
        .mapToDouble(stage -> Math.max(stage.fromRate(), stage.toRate()))
        .filter(rate -> rate > 0)
        .max();
  }

  static Scenario atRate(Draft draft, double rate) {
    return draft
        .with("load.rate", Node.of("the rate", BigDecimal.valueOf(rate).toPlainString()))
        .read();
  }

  /** From now on the runs are worth a report, even if a later one is refused. */
  void keepFromNowOn() {
    worthKeeping = true;
  }

  /**
   * Returns whether the series can go on: the run was neither interrupted nor in error.
   *
   * @throws UsageException if the target makes the run one that must be refused
   */
  boolean run(String announcement, Scenario scenario, String folder) throws IOException {
    progress.step(announcement);
    try {
      made.add(runner.run(scenario, () -> new RunFolder(directory.resolve(folder))));
    } catch (UsageException refusal) {
      if (worthKeeping) {
        report();
        throw new UsageException(
            "%s was refused. %s%nThe runs before it are in %s"
                .formatted(announcement, refusal.getMessage(), directory.resolve(RunFiles.REPORT)));
      }
      discard(directory.resolve(folder));
      throw refusal;
    }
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

  /** Removes what the series made and no more, so that the same command can be given again. */
  private void discard(Path refused) {
    made.forEach(run -> new RunFolder(run).discard());
    Stream.concat(made.stream(), Stream.of(refused))
        .map(run -> run.toAbsolutePath().toFile().getParentFile())
        .forEach(File::delete);
    new RunFolder(directory).discard();
  }
}
