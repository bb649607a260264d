package io.redquake.benchmarks.bigkeys;

import io.redquake.benchmarks.Samples;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.PlantedKeys;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Whole commands, start-up included, beside {@code redis-cli --bigkeys} and {@code
 * redis-check-rdb}. Every scan must find exactly the planted keys, in a heap of 256 MB.
 */
@Command(name = "bigkeys.BigKeysBenchmark", mixinStandardHelpOptions = true)
public final class BigKeysBenchmark implements Callable<Integer> {
  private static final Path DIST = Programs.projectRoot().resolve("harness/target/dist/redquake");

  @Option(names = "--keys")
  int keys = 1_000_000;

  @Option(names = "--rounds")
  int rounds = 3;

  @Option(names = "--servers", split = ",", defaultValue = "redis-7.2,redis-8,valkey-9")
  List<String> servers = new ArrayList<>();

  @Option(names = "--offline-only")
  boolean offlineOnly;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new BigKeysBenchmark()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    // As ./redquake does after a build. Java would ignore a cache of an earlier one.
    seconds(DIST.resolve("libexec/make-cache"));
    System.out.println(
        """
        Seconds, and how many times as fast Redquake is: median (lowest to highest).

        | Server | Scan | Redquake | The server's own tool | Ratio |
        | --- | --- | --- | --- | --- |\
        """);
    for (String name : servers) {
      measure(name);
    }
    return 0;
  }

  private void measure(String name) throws IOException, InterruptedException {
    Path program =
        switch (name) {
          case "redis-7.2" -> Programs.redis72("redis-server");
          case "redis-8" -> Programs.redis8("redis-server");
          default -> Programs.valkey9("redis-server");
        };
    Path folder = Files.createTempDirectory("redquake-bigkeys");
    Path dump = folder.resolve("dump.rdb");
    try (RealServer server = RealServer.start(program, folder);
        Session session =
            SocketSession.open(Endpoint.loopback(server.port()), Duration.ofMinutes(5))) {
      session.call("EVAL", PlantedKeys.SCRIPT, 0, keys);
      session.call("SAVE");
      if (!offlineOnly) {
        Object[] cli = {program.resolveSibling("redis-cli"), "-p", server.port(), "--bigkeys"};
        row(name + " | live", folder, "--target", server.uri(), cli);
      }
      row(
          name + " | offline",
          folder,
          "--rdb",
          dump,
          program.resolveSibling("redis-check-rdb"),
          dump);
    } finally {
      Files.deleteIfExists(dump);
    }
  }

  private void row(String label, Path folder, String flag, Object source, Object... peer)
      throws IOException, InterruptedException {
    Path launcher = DIST.resolve("bin/redquake");
    Path json = folder.resolve("found.json");
    Samples ours = new Samples();
    Samples theirs = new Samples();
    Samples ratios = new Samples();
    for (int round = 0; round < rounds; round++) {
      double own = seconds(launcher, "bigkeys", flag, source, "--json", json);
      requirePlantedKeys(json);
      double other = seconds(peer);
      ours.add(own);
      theirs.add(other);
      ratios.add(other / own);
    }
    System.out.printf("| %s | %s | %s | %s |%n", label, ours, theirs, ratios);
  }

  private static void requirePlantedKeys(Path json) throws IOException {
    Map<String, Long> found =
        RunFiles.JSON
            .readTree(json)
            .path("keys")
            .valueStream()
            .collect(
                Collectors.toMap(
                    key -> key.path("key").asString(), key -> key.path("elements").asLong()));
    Files.delete(json);
    if (!found.equals(PlantedKeys.ELEMENTS)) {
      throw new IllegalStateException("Not the planted keys: " + found);
    }
  }

  private static double seconds(Object... command) throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(Arrays.stream(command).map(Object::toString).toList())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("REDQUAKE_JAVA_OPTS", "-Xmx256m");
    long startNanos = System.nanoTime();
    if (builder.start().waitFor() != 0) {
      throw new IllegalStateException(builder.command() + " failed");
    }
    return (System.nanoTime() - startNanos) / 1e9;
  }
}
