package io.redquake.benchmarks.generator;

import io.redquake.benchmarks.Child;
import io.redquake.harness.scenario.WorkloadSpec;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.Certificates;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.WorkloadProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Whole runs that nobody tuned for, each against a fresh Valkey: every workload through every
 * driver, and other connections and sizes. An argument selects cases by a regular expression.
 */
public final class Corners {
  private static final int WARMUP_MILLIS = 1_500;
  private static final String USUAL = "--pipeline 16 --duration 500ms ";
  private static final String TENFOLD = "--pipeline 16 --duration 5s ";
  private static final String TLS = "--target rediss://localhost:TLS_PORT --set target.ca=CA ";

  private Corners() {}

  public static void main(String[] arguments) throws IOException {
    Path folder = Files.createTempDirectory("redquake-corners");
    Certificates.selfSigned(folder, "server");
    System.out.println(
        """
        | Case | Operations | Generator CPU, µs each | Before the load, s | After it, s | Verdict |
        | --- | --- | --- | --- | --- | --- |\
        """);
    for (Map.Entry<String, String> corner : cases().entrySet()) {
      if (arguments.length == 0 || corner.getKey().matches(arguments[0])) {
        System.out.println("| " + corner.getKey() + " | " + run(folder, corner.getValue()) + " |");
      }
    }
  }

  private static Map<String, String> cases() {
    Map<String, String> cases = new LinkedHashMap<>();
    for (WorkloadProvider provider : WorkloadSpec.providers()) {
      String name = provider.name();
      if (!name.equals("custom") && !name.equals("replay")) {
        for (String driver : List.of("native", "jedis", "lettuce")) {
          String flags = "--driver " + driver + " --workload " + name;
          cases.put(name + ", " + driver, USUAL + flags);
          cases.put(name + ", " + driver + ", tenfold", TENFOLD + flags);
        }
      }
    }
    String brief = "--pipeline 16 --duration 2s ";
    cases.put("other: plain", brief);
    cases.put("other: RESP3", brief + "--set target.protocol=3");
    cases.put("other: without io_uring", brief + "--set load.driver.io-uring=no");
    cases.put("other: RESP3, tenfold", "--pipeline 16 --duration 20s --set target.protocol=3");
    cases.put("other: TLS", brief + TLS);
    cases.put("other: TLS, tenfold", "--pipeline 16 --duration 20s " + TLS);
    cases.put("other: 300,000 a second", brief + "--rate 300k");
    cases.put(
        "other: Zipf keys, 100 B to 4 KB",
        brief + "--value-size 100..4KB --set workloads.cache.distribution=zipf");
    cases.put("other: 100 KB values", "--duration 2s --keys 200 --value-size 100KB");
    cases.put("other: 1 MB values", "--duration 2s --keys 200 --value-size 1MB");
    cases.put("other: 1,000 connections", "--duration 2s --connections 1000");
    cases.put("other: 10,000 connections", "--duration 2s --connections 10000");
    cases.put("other: 1 million keys", brief + "--keys 1M");
    cases.put("other: 10 million keys", brief + "--keys 10M");
    return cases;
  }

  private static String run(Path folder, String flags) throws IOException {
    int tlsPort = RealServer.freePort();
    String options =
        "--maxclients 11000 --tls-port %d --tls-cert-file server.pem --tls-key-file server.key --tls-auth-clients no"
            .formatted(tlsPort);
    try (RealServer server =
        RealServer.start(Programs.valkey9("valkey-server"), folder, options.split(" ", -1))) {
      Child.pin(server.pid(), Child.SERVER_CORE);
      Path out = Files.createTempDirectory(folder, "run");
      List<Object> command = new ArrayList<>(List.of(Generators.launcher(), "run", "--out", out));
      command.addAll(List.of("--target", server.uri(), "--allow-disruption"));
      command.addAll(List.of("--warmup", WARMUP_MILLIS + "ms", "--timeout", "30s"));
      for (String flag : flags.strip().split(" ", -1)) {
        command.add(
            flag.replace("TLS_PORT", "" + tlsPort)
                .replace("=CA", "=" + folder.resolve("server.pem")));
      }
      long launchedMillis = System.currentTimeMillis();
      try (Child run = new Child(Child.GENERATOR_CORE, command)) {
        run.awaitEnd();
      }
      return describe(out, launchedMillis, System.currentTimeMillis());
    }
  }

  /**
   * Before: start-up, preload, connecting. After: drain, final reads, checks, clean-up, reports.
   */
  private static String describe(Path run, long launchedMillis, long endedMillis)
      throws IOException {
    JsonNode result = RunFiles.JSON.readTree(run.resolve(RunFiles.RESULT));
    long measuredMillis = fact(run, "measuring").path("epochMillis").asLong();
    long durationMillis = fact(run, "plan").at("/load/durationMillis").asLong();
    long operations = result.at("/operations/scheduled").asLong();
    return "%,d | %.2f | %.1f | %.1f | %s"
        .formatted(
            operations,
            result.at("/generator/cpuSeconds").asDouble() * 1e6 / operations,
            (measuredMillis - WARMUP_MILLIS - launchedMillis) / 1e3,
            (endedMillis - measuredMillis - durationMillis) / 1e3,
            result.get("verdict").asString());
  }

  private static JsonNode fact(Path run, String type) throws IOException {
    try (Stream<String> lines = Files.lines(run.resolve(RunFiles.EVENTS))) {
      return lines
          .map(RunFiles.JSON::readTree)
          .filter(fact -> fact.path("type").asString("").equals(type))
          .findFirst()
          .orElseThrow(() -> new IOException("The run in " + run + " ended before its load"));
    }
  }
}
