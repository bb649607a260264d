package io.redquake.benchmarks.server;

import io.redquake.benchmarks.Child;
import io.redquake.benchmarks.Samples;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/**
 * Latency at 50,000 operations a second over a million keys. Redquake's own open loop drives it,
 * since the peers' generators leave out the requests that a pause holds back.
 */
@Command(name = "server.TailLatency", mixinStandardHelpOptions = true)
public final class TailLatency implements Callable<Integer> {
  private static final List<String> PERCENTILES = List.of("p50", "p99", "p999", "max");

  @Option(names = "--rounds")
  int rounds = 3;

  @Option(names = "--seconds")
  int seconds = 5;

  @Option(names = "--warmup-seconds")
  int warmupSeconds = 4;

  @Option(names = "--jvm-flag", description = "A further flag of the reference server's JVM.")
  List<String> jvmFlags = new ArrayList<>();

  @Option(names = "--servers", split = ",", description = "Of ${COMPLETION-CANDIDATES}.")
  List<Contender.Kind> servers = new ArrayList<>(Contender.FIELD);

  @Parameters(description = "After --, further flags of redquake run.")
  List<String> runFlags = new ArrayList<>();

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new TailLatency()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Map<Contender.Kind, List<Samples>> figures = new EnumMap<>(Contender.Kind.class);
    List<Contender.Kind> order = new ArrayList<>(servers);
    for (int round = 0; round < rounds; round++) {
      for (Contender.Kind kind : order) {
        JsonNode micros = run(kind);
        List<Samples> row =
            figures.computeIfAbsent(
                kind, _ -> PERCENTILES.stream().map(_ -> new Samples()).toList());
        for (int i = 0; i < row.size(); i++) {
          row.get(i).add(micros.path(PERCENTILES.get(i)).asDouble() / 1e3);
        }
      }
      Collections.rotate(order, 1);
    }
    System.out.println(
        "| Milliseconds | p50 | p99 | p99.9 | Longest |\n| --- | --- | --- | --- | --- |");
    figures.forEach((kind, row) ->
        System.out.println(
            row.stream()
                .map(Samples::toString)
                .collect(Collectors.joining(" | ", "| " + kind.title + " | ", " |"))));
    return 0;
  }

  private JsonNode run(Contender.Kind kind) throws IOException, InterruptedException {
    Path out =
        Files.createTempDirectory(Programs.projectRoot().resolve("benchmarks/target"), "latency");
    try (Contender server = new Contender(kind, jvmFlags)) {
      List<Object> command = new ArrayList<>();
      command.add(Programs.projectRoot().resolve("harness/target/dist/redquake/bin/redquake"));
      command.addAll(List.of("run", "--target", "redis://127.0.0.1:" + server.port, "--out", out));
      command.addAll(List.of("--rate", 50_000, "--keys", 1_000_000));
      command.addAll(List.of("--warmup", warmupSeconds + "s", "--duration", seconds + "s"));
      command.addAll(runFlags);
      try (Child generator = new Child(Child.GENERATOR_CORE, command)) {
        generator.awaitSuccess();
      }
    }
    return RunFiles.JSON.readTree(out.resolve(RunFiles.RESULT)).path("latencyMicros");
  }
}
