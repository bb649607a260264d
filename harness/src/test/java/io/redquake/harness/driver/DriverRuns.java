package io.redquake.harness.driver;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.harness.scenario.WorkloadSpec;
import io.redquake.workloads.api.WorkloadProvider;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Short runs that do the same number of operations however busy the machine is. */
final class DriverRuns {
  static final String JEDIS = "use: jedis, socket-timeout: 1m, connect-timeout: 1m";
  static final String LETTUCE = "use: lettuce, connect-timeout: 1m";

  private static final Map<String, String> SMALL =
      Map.of(
          "cache", "keys: 200, multi-key-ratio: 0.2",
          "bigkey", "elements: 200, batch: 100, string-size: 70KB",
          "queue", "block: 1ms",
          "register", "keys: 5",
          "counter", "keys: 5");

  private DriverRuns() {}

  static List<String> everyWorkload() {
    return WorkloadSpec.providers().stream()
        .map(WorkloadProvider::name)
        .filter(name -> !name.matches("custom|replay|atomicity"))
        .toList();
  }

  /** {@code driver} is the inside of a YAML mapping. */
  static Cli.Result run(Path scratch, String driver, List<String> workloads, Object... more) {
    String entries =
        workloads.stream()
            .map(name -> "{use: %s, %s}".formatted(name, SMALL.getOrDefault(name, "")))
            .collect(joining(", ", "[", "]"));
    return Cli.run(
        scratch,
        Cli.flags("--warmup 0s --duration 1s --rate 1000 --connections 6 --pipeline 4 --seed 1"),
        List.of("--timeout", "1m", "--set", "load.driver={" + driver + "}"),
        List.of("--set", "workloads=" + entries),
        Stream.of(more).flatMap(DriverRuns::spread).toList());
  }

  /** A busy machine may keep the generator from its rate, which is no fault of a driver. */
  static void assertEveryCheckHolds(Cli.Result run) {
    assertThat(run.exitCode()).as(run.output()).isIn(0, 4);
    assertThat(run.json().get("checks").values())
        .as(run.output())
        .isNotEmpty()
        .allSatisfy(check -> assertThat(outcome(check)).as("%s", check).isEqualTo("valid"));
  }

  static void assertFlawless(Cli.Result run) {
    assertEveryCheckHolds(run);
    assertThat(run.number("/operations/ok")).isPositive();
    assertThat(run.number("/operations/unknown")).as(run.output()).isZero();
  }

  private static Stream<?> spread(Object argument) {
    return argument instanceof List<?> list ? list.stream() : Stream.of(argument);
  }

  private static String outcome(JsonNode check) {
    return check.get("outcome").asString();
  }
}
