package io.redquake.harness.cli;

import io.redquake.harness.compare.Rounds;
import io.redquake.harness.compare.Variant;
import io.redquake.harness.run.RunFolder;
import io.redquake.harness.run.Runner;
import io.redquake.harness.scenario.Draft;
import io.redquake.harness.scenario.Scenario;
import io.redquake.harness.scenario.Variants;
import io.redquake.harness.target.Secrets;
import io.redquake.reports.Reports;
import io.redquake.reports.compare.ComparisonPlan;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.store.RunReader;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "compare",
    description =
        "Run the same work on several targets or variants in turn, or compare finished runs.")
final class CompareCommand extends Subcommand {
  private static final int MOST_ROUNDS = 1_000;
  private static final Set<String> FOR_FINISHED_RUNS = Set.of("--out", "--fail-if-worse");

  @Parameters(
      paramLabel = "SCENARIO | DIR DIR",
      description = "A scenario to run, or the directories of finished runs, the baseline first.")
  List<String> arguments = new ArrayList<>();

  @Option(
      names = "--target",
      paramLabel = "NAME=TARGET",
      description = "A side of the comparison. Repeatable; the first is the baseline.")
  List<String> targets = new ArrayList<>();

  @Option(
      names = "--vary",
      paramLabel = "PATH=A,B",
      description = "A side for each value, such as load.pipeline=1,16. Repeatable.")
  List<String> varied = new ArrayList<>();

  @Option(names = "--rounds", paramLabel = "N", description = "Runs of each side (default: 10).")
  int rounds = 10;

  @Option(names = "--fail-if-worse", description = "Exit 1 if a candidate is worse in any metric.")
  boolean failIfWorse;

  @Mixin ScenarioFlags flags = new ScenarioFlags();
  @Mixin OutFlag destination = new OutFlag();

  @Override
  public Integer call() throws IOException {
    return conclude(arguments.size() > 1 ? finishedRuns() : interleaved());
  }

  private Reports.Outcome interleaved() throws IOException {
    if (rounds < 1 || rounds > MOST_ROUNDS) {
      throw new UsageException("--rounds must be from 1 to " + MOST_ROUNDS);
    }
    if (!arguments.isEmpty() && RunFiles.isTaken(Path.of(arguments.getFirst()))) {
      throw new UsageException(
          arguments.getFirst() + " is a finished run; give a second to compare it with");
    }
    Draft draft = flags.draft(arguments.isEmpty() ? null : arguments.getFirst());
    List<Variant> variants = Variant.of(draft, targets, varied);
    Variants own = Variants.of(draft);
    if (!spec.commandLine().getParseResult().hasMatchedOption("--rounds")) {
      rounds = own.rounds().orElse(rounds);
    }
    try (ConsoleProgress progress = progress()) {
      Rounds plan =
          new Rounds(new Runner(flags.options(), progress, main.interrupt()), variants, rounds);
      // The scenario's own variants start from the scenario, not from the first of them.
      Node seed = Node.of("the seed", String.valueOf(plan.scenario().seed()));
      Scenario kept = own.sides().isEmpty() ? plan.scenario() : draft.with("seed", seed).read();
      Path directory = destination.create("compare-" + plan.scenario().name());
      return plan.run(directory, OutFlag.keep(directory, kept, "compare", ownFlags()), failIfWorse);
    }
  }

  private List<String> ownFlags() {
    List<String> words = new ArrayList<>();
    targets.forEach(target -> words.addAll(List.of("--target", Secrets.strip(target))));
    varied.forEach(values -> words.addAll(List.of("--vary", Secrets.strip(values))));
    words.addAll(List.of("--rounds", String.valueOf(rounds)));
    words.addAll(failIfWorse ? List.of("--fail-if-worse") : List.of());
    words.addAll(flags.allowDisruption ? List.of("--allow-disruption") : List.of());
    return words;
  }

  private Reports.Outcome finishedRuns() throws IOException {
    for (OptionSpec option : spec.commandLine().getParseResult().matchedOptions()) {
      if (!FOR_FINISHED_RUNS.contains(option.longestName())) {
        throw new UsageException(
            option.longestName() + " is for a scenario, but several arguments mean finished runs");
      }
    }
    List<Path> runs =
        arguments.stream().map(run -> Path.of(run).toAbsolutePath().normalize()).toList();
    for (String run : arguments) {
      checked(() -> RunReader.read(Path.of(run)));
    }
    Path directory = destination.create("compare");
    boolean distinct = runs.stream().map(Path::getFileName).distinct().count() == runs.size();
    List<ComparisonPlan.Side> sides = new ArrayList<>();
    for (int i = 0; i < runs.size(); i++) {
      String name = (distinct ? "" : i + 1 + ": ") + runs.get(i).getFileName();
      Path relative = directory.toRealPath().relativize(runs.get(i).toRealPath());
      sides.add(new ComparisonPlan.Side(name, List.of(relative.toString())));
    }
    String command =
        "redquake compare" + OutFlag.words(arguments) + (failIfWorse ? " --fail-if-worse" : "");
    RunFiles.write(
        directory.resolve(RunFiles.COMPARISON),
        new ComparisonPlan(RunFiles.FORMAT, command, sides, failIfWorse));
    try {
      return checked(() -> Reports.build(directory));
    } catch (UsageException damagedRun) {
      new RunFolder(directory).discard();
      throw damagedRun;
    }
  }
}
