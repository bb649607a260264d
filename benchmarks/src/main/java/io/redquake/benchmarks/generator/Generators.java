package io.redquake.benchmarks.generator;

import io.redquake.benchmarks.Child;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Info;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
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
record Generators(
    RealServer server, Path folder, int seconds, int peerSeconds, List<String> flags) {
  enum Tool {
    REDQUAKE,
    MEMTIER,
    VALKEY_BENCHMARK
  }

  private static final int KEYS = 100_000;
  private static final String MEMTIER = "memtier_benchmark";

  static List<Tool> available() {
    boolean hasMemtier =
        Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
            .anyMatch(place -> Files.isExecutable(Path.of(place, MEMTIER)));
    return Stream.of(Tool.values()).filter(tool -> hasMemtier || tool != Tool.MEMTIER).toList();
  }

  double commandsPerCpuSecond(Tool tool, int depth) throws IOException, InterruptedException {
    return switch (tool) {
      case REDQUAKE -> redquake(depth);
      case MEMTIER ->
          peer(
              MEMTIER,
              "-s 127.0.0.1 -p %d -t 1 -c 50 --pipeline %d --ratio 1:10 -d 32 --key-minimum 1 --key-maximum %d --distinct-client-seed --hide-histogram --test-time 600"
                  .formatted(server.port(), depth, KEYS),
              key -> "memtier-" + (key + 1));
      case VALKEY_BENCHMARK ->
          peer(
              Programs.valkey9("valkey-benchmark").toString(),
              "-h 127.0.0.1 -p %d -c 50 -P %d -t get -r %d -n 2000000000 -q"
                  .formatted(server.port(), depth, KEYS),
              "key:%012d"::formatted);
    };
  }

  /** The run's own figures: the whole process's CPU over the whole measured phase. */
  private double redquake(int depth) throws IOException {
    Path out = Files.createTempDirectory(folder, "run");
    List<Object> command = new ArrayList<>();
    command.add(Programs.projectRoot().resolve("harness/target/dist/redquake/bin/redquake"));
    command.addAll(List.of("run", "--target", server.uri(), "--pipeline", depth));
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
    try (Session session =
        SocketSession.open(Endpoint.loopback(server.port()), Duration.ofSeconds(30))) {
      session.load(KEYS, (out, key) -> out.command("SET", keyName.apply(key), "x".repeat(32)));
      double perCpuSecond;
      try (Child child = new Child(Child.GENERATOR_CORE, command)) {
        Thread.sleep(500);
        long commands = -commandsProcessed(session);
        double cpuSeconds = -Child.cpuSeconds(child.pid());
        Thread.sleep(Duration.ofSeconds(peerSeconds));
        child.requireAlive();
        commands += commandsProcessed(session);
        perCpuSecond = commands / (cpuSeconds + Child.cpuSeconds(child.pid()));
      }
      session.call("FLUSHALL", "SYNC");
      return perCpuSecond;
    }
  }

  private static long commandsProcessed(Session session) {
    return Info.of(session, "stats").number("total_commands_processed");
  }
}
