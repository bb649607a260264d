package io.redquake.benchmarks.reports;

import io.redquake.benchmarks.Child;
import io.redquake.reports.store.RunFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** How long {@code report} and {@code merge} take on one core, from start to exit. */
@Command(name = "reports.ReportBenchmark", mixinStandardHelpOptions = true)
public final class ReportBenchmark implements Callable<Integer> {
  private static final Path ROOT = Path.of(System.getProperty("redquake.root", "."));
  private static final int SHARDS = 3;

  @Option(names = "--minutes", split = ",", defaultValue = "30,300")
  List<Integer> minutes = new ArrayList<>();

  @Option(names = "--inputs-only", description = "Only write the runs, which later calls reuse.")
  boolean inputsOnly;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new ReportBenchmark()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException {
    System.out.println("| Minutes | `report`, s | The page, MB | `merge`, s |");
    System.out.println("| --- | --- | --- | --- |");
    for (int length : minutes) {
      Path folder = ROOT.resolve("benchmarks/target/long-runs/" + length);
      List<Path> shards = LongRun.shards(folder, length, SHARDS);
      if (!inputsOnly) {
        double reportSeconds = seconds(List.of("report", shards.getFirst()), shards.getFirst());
        Path merged = Files.createTempDirectory(folder, "merged");
        List<Object> merge = new ArrayList<>(List.of("merge", "--out", merged));
        merge.addAll(shards);
        System.out.printf(
            Locale.ROOT,
            "| %d | %.1f | %.1f | %.1f |%n",
            length,
            reportSeconds,
            Files.size(shards.getFirst().resolve(RunFiles.REPORT)) / 1e6,
            seconds(merge, merged));
      }
    }
    return 0;
  }

  private static double seconds(List<Object> arguments, Path result) throws IOException {
    Files.deleteIfExists(result.resolve(RunFiles.REPORT));
    List<Object> command = new ArrayList<>(arguments);
    command.addFirst(ROOT.resolve("harness/target/dist/redquake/bin/redquake"));
    long startNanos = System.nanoTime();
    try (Child child = new Child(Child.GENERATOR_CORE, command)) {
      child.awaitEnd();
      if (!Files.exists(result.resolve(RunFiles.REPORT))) {
        throw new IllegalStateException(child.awaitSuccess());
      }
    }
    return (System.nanoTime() - startNanos) / 1e9;
  }
}
