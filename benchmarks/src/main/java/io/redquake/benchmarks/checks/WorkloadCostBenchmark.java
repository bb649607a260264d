package io.redquake.benchmarks.checks;

import io.redquake.benchmarks.Child;
import io.redquake.benchmarks.Samples;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/**
 * What a history costs, and what a user's template does: the same GETs and SETs from {@code cache},
 * which records nothing, from {@code register}, which records all, and from a scenario's own
 * entries.
 */
@Command(name = "checks.WorkloadCostBenchmark", mixinStandardHelpOptions = true)
public final class WorkloadCostBenchmark implements Callable<Integer> {
  private enum Variant {
    CACHE("- {use: cache}"),
    REGISTER("- {use: register, keys: 100000, mix: {write: 1, read: 10}}"),
    OWN(
        """
        - {name: get, weight: 10, vars: {k: {uniform: 100000}}, command: 'GET cache:${k}'}
        - name: set
          vars: {k: {uniform: 100000}, v: {bytes: 32}}
          preload: {each: k, command: 'SET cache:${k} ${v}'}
          command: SET cache:${k} ${v}
        """);

    private final String workloads;

    Variant(String workloads) {
      this.workloads = workloads;
    }
  }

  @Option(names = "--pipeline")
  int pipeline = 64;

  @Option(names = "--rounds")
  int rounds = 3;

  @Option(names = "--seconds", description = "Of warm-up, and again of the measured phase.")
  int seconds = 3;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new WorkloadCostBenchmark()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException {
    Path folder = Files.createTempDirectory("redquake-workload-cost");
    Map<String, Samples> figures = new TreeMap<>();
    List<Variant> order = new ArrayList<>(List.of(Variant.values()));
    try (RealServer server = RealServer.start(Programs.valkey9("valkey-server"), folder)) {
      Child.pin(server.pid(), Child.SERVER_CORE);
      for (int round = 0; round < rounds; round++) {
        Map<Variant, JsonNode> results = new EnumMap<>(Variant.class);
        for (Variant variant : order) {
          results.put(variant, run(variant, server, folder));
        }
        JsonNode cache = Objects.requireNonNull(results.get(Variant.CACHE));
        results.forEach((variant, result) ->
            Map.of(
                    "million operations a second", throughput(result) / 1e6,
                    "throughput to cache's", throughput(result) / throughput(cache),
                    "work per generator CPU second to cache's",
                        perCpuSecond(result) / perCpuSecond(cache))
                .forEach((name, value) ->
                    figures.computeIfAbsent(variant + ", " + name, _ -> new Samples()).add(value)));
        Collections.rotate(order, 1);
      }
    }
    figures.forEach((name, samples) -> System.out.println(name + ": " + samples));
    return 0;
  }

  private JsonNode run(Variant variant, RealServer server, Path folder) throws IOException {
    Path scenario =
        Files.writeString(folder.resolve("scenario.yaml"), "workloads:\n" + variant.workloads);
    Path out = Files.createTempDirectory(folder, "run");
    List<Object> command = new ArrayList<>();
    command.add(Programs.projectRoot().resolve("harness/target/dist/redquake/bin/redquake"));
    command.addAll(List.of("run", scenario, "--target", server.uri(), "--pipeline", pipeline));
    command.addAll(List.of("--warmup", seconds + "s", "--duration", seconds + "s", "--out", out));
    try (Child child = new Child(Child.GENERATOR_CORE, command)) {
      child.awaitSuccess();
    }
    return RunFiles.JSON.readTree(out.resolve(RunFiles.RESULT));
  }

  private static double throughput(JsonNode result) {
    return result.at("/throughput").asDouble();
  }

  private static double perCpuSecond(JsonNode result) {
    return result.at("/operations/ok").asDouble() / result.at("/generator/cpuSeconds").asDouble();
  }
}
