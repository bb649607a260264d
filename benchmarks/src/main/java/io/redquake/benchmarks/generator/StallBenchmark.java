package io.redquake.benchmarks.generator;

import io.redquake.benchmarks.Child;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * What each generator reports of 10,000 operations a second for 10 s, when the server is stopped
 * from outside for one of those seconds. Callers would see a p95 of 500 ms and a p99 of 900 ms.
 */
public final class StallBenchmark {
  private StallBenchmark() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("redquake-stall");
    try (Servers servers = new Servers(folder, false)) {
      int port = servers.first().port();
      System.out.println("| Generator | p95, ms | p99, ms |\n| --- | --- | --- |");

      Path out = folder.resolve("run");
      runStalled(
          servers,
          7,
          Generators.launcher(),
          "run --rate 10000 --target %s --out %s".formatted(servers.first().uri(), out));
      JsonNode ours = RunFiles.JSON.readTree(out.resolve(RunFiles.RESULT)).get("latencyMicros");
      row("Redquake", ours.get("p95").asDouble() / 1e3, ours.get("p99").asDouble() / 1e3);

      if (Generators.hasMemtier()) {
        Path json = folder.resolve("memtier.json");
        runStalled(
            servers,
            4,
            Generators.MEMTIER,
            "-s 127.0.0.1 -p %d -t 1 -c 50 --rate-limiting 200 --test-time 10 --print-percentiles 95,99 --json-out-file %s"
                .formatted(port, json));
        JsonNode theirs = RunFiles.JSON.readTree(json).at("/ALL STATS/Totals/Percentile Latencies");
        row("memtier", theirs.get("p95.00").asDouble(), theirs.get("p99.00").asDouble());
      }

      String[] columns =
          runStalled(
                  servers,
                  4,
                  Programs.valkey9("valkey-benchmark"),
                  "-h 127.0.0.1 -p %d -t get -c 50 --rps 10000 -n 100000 --csv".formatted(port))
              .lines()
              .toList()
              .getLast()
              .replace("\"", "")
              .split(",", -1);
      row("valkey-benchmark", Double.parseDouble(columns[5]), Double.parseDouble(columns[6]));
    }
  }

  private static String runStalled(Servers servers, int atSecond, Object program, String arguments)
      throws InterruptedException {
    List<Object> command =
        Stream.concat(Stream.of(program), Stream.of(arguments.split(" ", -1))).toList();
    try (Child generator = new Child(Child.GENERATOR_CORE, command)) {
      Thread.sleep(atSecond * 1_000L);
      String stall = "kill -STOP %1$d; sleep 1; kill -CONT %1$d".formatted(servers.first().pid());
      try (Child shell = new Child(Child.SERVER_CORE, List.of("sh", "-c", stall))) {
        shell.awaitSuccess();
      }
      return generator.awaitSuccess();
    }
  }

  private static void row(String name, double p95Millis, double p99Millis) {
    System.out.printf("| %s | %.2f | %.2f |%n", name, p95Millis, p99Millis);
  }
}
