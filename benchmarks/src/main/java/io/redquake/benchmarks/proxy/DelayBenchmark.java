package io.redquake.benchmarks.proxy;

import io.redquake.reports.store.RunFiles;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/**
 * What a {@code latency} fault adds to a run's latency, beside the same run with no proxy at all.
 */
@Command(name = "proxy.DelayBenchmark", mixinStandardHelpOptions = true)
public final class DelayBenchmark implements Callable<Integer> {
  @Option(names = "--delays", split = ",", defaultValue = "1,20,200", description = "In ms.")
  List<Integer> delays = new ArrayList<>();

  @Option(names = "--rate")
  int rate = 20_000;

  @Option(names = "--seconds")
  int seconds = 8;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new DelayBenchmark()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("redquake-delay");
    try (RealServer server = RealServer.start(Programs.valkey9("valkey-server"), folder)) {
      System.out.println(
          """
          | Delay | p50, ms | Added, ms | p99, ms | Operations a second |
          | --- | --- | --- | --- | --- |\
          """);
      JsonNode direct = run(server, folder, "[]");
      printRow("none", direct, direct);
      for (int delay : delays) {
        printRow(
            delay + " ms",
            run(server, folder, "[{kind: latency, delay: " + delay + "ms}]"),
            direct);
      }
    }
    return 0;
  }

  private JsonNode run(RealServer server, Path folder, String faults)
      throws IOException, InterruptedException {
    Path out = Files.createTempDirectory(folder, "run");
    String flags =
        "run --pipeline 128 --warmup 3s --rate %d --duration %ds".formatted(rate, seconds);
    List<String> command = new ArrayList<>(List.of(ProxyBenchmark.REDQUAKE.toString()));
    command.addAll(List.of(flags.split(" ", -1)));
    command.addAll(
        List.of("--target", server.uri(), "--out", "" + out, "--set", "faults=" + faults));
    Path log = folder.resolve("run.log");
    if (new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start()
            .waitFor()
        != 0) {
      throw new IllegalStateException("A run did not pass:\n" + Files.readString(log));
    }
    return RunFiles.JSON.readTree(out.resolve(RunFiles.RESULT));
  }

  private static void printRow(String delay, JsonNode run, JsonNode direct) {
    System.out.printf(
        "| %s | %.3f | %.3f | %.3f | %,.0f |%n",
        delay,
        millis(run, "p50"),
        millis(run, "p50") - millis(direct, "p50"),
        millis(run, "p99"),
        run.at("/throughput").asDouble());
  }

  private static double millis(JsonNode result, String percentile) {
    return result.at("/latencyMicros/" + percentile).asDouble() / 1e3;
  }
}
