package io.redquake.workloads;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.testing.RealServer;
import io.redquake.workloads.api.Demand;
import io.redquake.workloads.api.Step;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The estimates that guard {@code maxmemory}, against what real Redis says that the keys take. */
class MemoryEstimateTest {
  private static final Map<String, ?> VARIABLES =
      Map.of(
          "k",
          Map.of("uniform", 20),
          "id",
          Map.of("unique", 1),
          "v",
          Map.of("letters", "100..300"));
  private static final String TOTAL =
      """
      local bytes = 0
      for _, key in ipairs(redis.call('KEYS', ARGV[1])) do
        bytes = bytes + redis.call('MEMORY', 'USAGE', key, 'SAMPLES', 0)
      end
      return bytes
      """;

  @TempDir static Path folder;
  private static RealServer server;

  @BeforeAll
  static void start() {
    server = RealServer.start(folder);
  }

  @AfterAll
  static void stop() {
    if (server != null) {
      server.close();
    }
  }

  static Stream<Arguments> workloads() {
    return Stream.of(
        Arguments.of("cache", Map.of("keys", 50, "value-size", "1KB", "ttl", "1h")),
        Arguments.of("register", Map.of("keys", 20, "value-size", "4KB")),
        Arguments.of("counter", Map.of("keys", 20)),
        Arguments.of("batch", Map.of()),
        Arguments.of("transfer", Map.of("accounts", 20)),
        Arguments.of("optimistic", Map.of("pairs", 10)),
        Arguments.of("list-append", Map.of("groups", 1)),
        Arguments.of("stock", Map.of("stock", 5)),
        Arguments.of("rate-limit", Map.of("keys", 20, "window", "1h")),
        Arguments.of("lock", Map.of("lease", "1h", "forget", "100%")),
        Arguments.of("queue", Map.of("mix", Map.of("push", 1), "queues", 1)),
        Arguments.of("leaderboard", Map.of("boards", 1, "players", 200, "distribution", "uniform")),
        Arguments.of("expiry", Map.of("ttl", "1h", "burst-size", 5)),
        own("command", "SET user:${id} ${v}"),
        own("command", "SET user:${k} ${v}"),
        own("command", "RPUSH log ${v}"),
        own("command", "XADD events * text ${v}"),
        own("command", "HSET profile:${k} ${id} ${v}"),
        own("command", "HSET profile name${k} ${v}"),
        own("command", "ZADD board ${id} player${k}"),
        own("command", "SADD seen ${v}"),
        own(
            "script",
            Map.of(
                "source",
                "return redis.call('RPUSH', KEYS[1], ARGV[1])",
                "keys",
                List.of("log"),
                "args",
                List.of("${v}"))));
  }

  @ParameterizedTest
  @MethodSource("workloads")
  void itCoversTheKeysAndIsNotFarAbove(String name, Map<String, ?> parameters) {
    try (Drive drive = new Drive(name, parameters, server.port(), folder).run(40);
        Wire wire = new Wire(server.port())) {
      int operations =
          drive.steps.get(Step.OK) + drive.steps.getOrDefault(Step.FAILED_AS_EXPECTED, 0);
      long estimate =
          drive.workload.estimatedBytes()
              + drive.workload.estimatedGrowthBytes(wire, new Demand(operations, operations));

      long used = wire.call("EVAL", TOTAL, 0, drive.prefix + "*").longOr(0);
      assertThat(estimate).isBetween(used, 10 * used);
    }
  }

  @Test
  void readsAddNothing() {
    Map<String, ?> reads = Map.of("vars", VARIABLES, "command", "GET user:${id}");
    try (Drive drive = new Drive("custom", reads, server.port(), folder);
        Wire wire = new Wire(server.port())) {
      assertThat(drive.workload.estimatedGrowthBytes(wire, new Demand(1e9, 1e6))).isZero();
    }
  }

  private static Arguments own(String form, Object request) {
    return Arguments.of("custom", Map.of("vars", VARIABLES, form, request));
  }
}
