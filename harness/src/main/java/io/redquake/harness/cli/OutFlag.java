package io.redquake.harness.cli;

import io.redquake.harness.run.PlanFacts;
import io.redquake.harness.run.RunFolder;
import io.redquake.harness.scenario.Scenario;
import io.redquake.reports.store.RunFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --out} for the commands whose directory is made of other runs. */
final class OutFlag {
  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "The directory to write (default: a new one under redquake-runs).")
  @Nullable Path folder;

  /** An existing folder with no run in it. */
  Path create(String name) throws IOException {
    RunFolder chosen = folder == null ? RunFolder.fresh(name) : new RunFolder(folder);
    chosen.requireUnused();
    return Files.createDirectories(chosen.path());
  }

  /**
   * Keeps the scenario in the directory, and gives the command that runs it again. The flags as
   * they were typed are not kept, since they may hold a password.
   */
  static String keep(Path directory, Scenario scenario, String command, List<String> flags)
      throws IOException {
    Path file = directory.resolve(RunFiles.SCENARIO);
    RunFiles.write(file, scenario.resolvedYaml());
    return "redquake " + command + " " + PlanFacts.shellWord(file.toString()) + words(flags);
  }

  static String words(List<String> words) {
    return words.stream()
        .map(word -> " " + (word.matches("--[a-z-]+") ? word : PlanFacts.shellWord(word)))
        .collect(Collectors.joining());
  }
}
