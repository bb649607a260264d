package io.redquake.benchmarks.generator;

import io.redquake.benchmarks.Child;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.Programs;
import io.redquake.workloads.api.Session;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Runs each generator on the same work: 50 connections, 100,000 preloaded keys, 32-byte values. */
record Generators(Servers servers, Path folder, int seconds, int peerSeconds, List<String> flags) {
  enum Tool {
    REDQUAKE,
    MEMTIER,
    VALKEY_BENCHMARK
  }

  private static final int KEYS = 100_000;
  static final String MEMTIER = "memtier_benchmark";

  static Path launcher() {
    return Programs.projectRoot().resolve("harness/target/dist/redquake/bin/redquake");
  }

  static boolean hasMemtier() {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
        .anyMatch(place -> Files.isExecutable(Path.of(place, MEMTIER)));
  }

  /** On a cluster, valkey-benchmark has a thread for each node and makes its keys to fit them. */
  List<Tool> available() {
    return Stream.of(Tool.values())
        .filter(tool -> tool != Tool.MEMTIER || hasMemtier())
        .filter(tool -> tool != Tool.VALKEY_BENCHMARK || !servers.isCluster() || !hasMemtier())
        .toList();
  }

  double commandsPerCpuSecond(Tool tool, int depth) throws IOException, InterruptedException {
    return switch (tool) {
      case REDQUAKE -> redquake(depth);
      case MEMTIER ->
          peer(
              MEMTIER,
              "-s 127.0.0.1 -p %d -t 1 -c 50 --pipeline %d --ratio 1:10 -d 32 --key-minimum 1 --key-maximum %d --distinct-client-seed --hide-histogram --test-time 600%s"
                  .formatted(
                      servers.first().port(),
                      depth,
                      KEYS,
                      servers.isCluster() ? " --cluster-mode" : ""),
              key -> "memtier-" + (key + 1));
      case VALKEY_BENCHMARK ->
          peer(
              Programs.valkey9("valkey-benchmark").toString(),
              "-h 127.0.0.1 -p %d -c 50 -P %d -t get -r %d -n 2000000000 -q%s"
                  .formatted(
                      servers.first().port(), depth, KEYS, servers.isCluster() ? " --cluster" : ""),
              "key:%012d"::formatted);
    };
  }

  /** The run's own figures: the whole process's CPU over the whole measured phase. */
  private double redquake(int depth) throws IOException {
    Path out = Files.createTempDirectory(folder, "run");
    List<Object> command = new ArrayList<>();
    command.add(launcher());
    command.addAll(List.of("run", "--target", servers.first().uri(), "--pipeline", depth));
    command.addAll(List.of("--duration", seconds + "s", "--out", out));
    command.addAll(flags);
    try (Child child = new Child(Child.GENERATOR_CORE, command)) {
      child.awaitSuccess();
    }
    JsonNode result = RunFiles.JSON.readTree(out.resolve(RunFiles.RESULT));
    return result.at("/operations/ok").asDouble() / result.at("/generator/cpuSeconds").asDouble();
  }

  /** Measured from outside in the middle of a long run, so that start-up and summary are free. */
  private double peer(String program, String arguments, LongFunction<String> keyName)
      throws InterruptedException {
    List<String> command = new ArrayList<>(List.of(program));
    command.addAll(List.of(arguments.split(" ", -1)));
    try (Session session = servers.open()) {
      session.load(KEYS, (out, key) -> out.command("SET", keyName.apply(key), "x".repeat(32)));
      double perCpuSecond;
      try (Child child = new Child(Child.GENERATOR_CORE, command)) {
        Thread.sleep(500);
        long commands = -servers.commandsProcessed();
        double cpuSeconds = -Child.cpuSeconds(child.pid());
        Thread.sleep(Duration.ofSeconds(peerSeconds));
        child.requireAlive();
        commands += servers.commandsProcessed();
        perCpuSecond = commands / (cpuSeconds + Child.cpuSeconds(child.pid()));
      }
      session.call("FLUSHALL", "SYNC");
      return perCpuSecond;
    }
  }
}
