package io.redquake.benchmarks.generator;

import io.redquake.benchmarks.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Commands per generator CPU second, beside memtier_benchmark and valkey-benchmark. */
@Command(name = "generator.GeneratorBenchmark", mixinStandardHelpOptions = true)
public final class GeneratorBenchmark implements Callable<Integer> {
  @Option(names = "--depths", split = ",", defaultValue = "1,16,64")
  List<Integer> depths = new ArrayList<>();

  @Option(names = "--rounds")
  int rounds = 3;

  @Option(names = "--seconds", description = "Redquake's measured phase.")
  int seconds = 10;

  @Option(names = "--peer-seconds", description = "The peers', which have no compiler to settle.")
  int peerSeconds = 3;

  @Option(names = "--cluster", description = "Three primaries instead of one server.")
  boolean cluster;

  @Option(names = "--flag", description = "A further argument of redquake run.")
  List<String> flags = new ArrayList<>();

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new GeneratorBenchmark()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("redquake-generator");
    try (Servers servers = new Servers(folder, cluster)) {
      Generators generators = new Generators(servers, folder, seconds, peerSeconds, flags);
      System.out.println(
          """
          Million commands per generator CPU second: median of the rounds (lowest to highest).

          | Depth | Redquake | memtier | valkey-benchmark | To memtier | To the faster peer |
          | --- | --- | --- | --- | --- | --- |\
          """);
      for (int depth : depths) {
        System.out.println(row(generators, depth));
      }
    }
    return 0;
  }

  private String row(Generators generators, int depth) throws IOException, InterruptedException {
    Map<Generators.Tool, Samples> figures = new EnumMap<>(Generators.Tool.class);
    Samples toMemtier = new Samples();
    Samples toFaster = new Samples();
    List<Generators.Tool> order = new ArrayList<>(generators.available());
    for (int round = 0; round < rounds; round++) {
      Map<Generators.Tool, Double> now = new EnumMap<>(Generators.Tool.class);
      for (Generators.Tool tool : order) {
        double millions = generators.commandsPerCpuSecond(tool, depth) / 1e6;
        now.put(tool, millions);
        figures.computeIfAbsent(tool, _ -> new Samples()).add(millions);
      }
      double ours = now.getOrDefault(Generators.Tool.REDQUAKE, 0.0);
      now.remove(Generators.Tool.REDQUAKE);
      toFaster.add(ours / Collections.max(now.values()));
      Double memtier = now.get(Generators.Tool.MEMTIER);
      if (memtier != null) {
        toMemtier.add(ours / memtier);
      }
      Collections.rotate(order, 1);
    }
    return "| %d | %s | %s | %s | %s | %s |"
        .formatted(
            depth,
            figures.get(Generators.Tool.REDQUAKE),
            figures.getOrDefault(Generators.Tool.MEMTIER, new Samples()),
            figures.getOrDefault(Generators.Tool.VALKEY_BENCHMARK, new Samples()),
            toMemtier,
            toFaster);
  }
}
