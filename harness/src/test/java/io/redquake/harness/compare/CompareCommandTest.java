package io.redquake.harness.compare;

import static io.redquake.harness.Cli.flags;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.store.RunReader;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class CompareCommandTest {
  private static final List<String> BRIEF =
      flags("--keys 200 --connections 2 --warmup 0 --duration 500ms");

  @TempDir Path scratch;

  private Cli.Result into(String folder, Object... arguments) {
    Path out = scratch.resolve(folder);
    Cli.Result result =
        Cli.execute(Stream.concat(Stream.of(arguments), Stream.of("--out", out)).toArray());
    return new Cli.Result(result.exitCode(), result.output(), out);
  }

  private static JsonNode row(Cli.Result result, String metric) {
    return result
        .json()
        .get("comparisons")
        .valueStream()
        .filter(row -> row.get("metric").asString().equals(metric))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void targetsTakeTurnsWithOneSeedAndNoPasswordIsKept() throws IOException {
    try (RealServer server = RealServer.start(scratch, "--requirepass", "s3cret")) {
      String uri = server.uri().replace("//", "//:s3cret@");

      Cli.Result result =
          into(
                  "out",
                  "compare",
                  BRIEF,
                  "--target",
                  "old=" + uri,
                  "--target",
                  "new=" + uri,
                  "--rounds",
                  2)
              .expectExit(0);

      assertThat(row(result, "throughput").get("baseline").asString()).isEqualTo("old");
      assertThat(row(result, "throughput").get("candidate").asString()).isEqualTo("new");
      List<String> inTurn =
          List.of("1-old/round-01", "2-new/round-01", "2-new/round-02", "1-old/round-02");
      List<Plan> plans = new ArrayList<>();
      for (String run : inTurn) {
        plans.add(RunReader.read(result.folder().resolve(run)).plan());
      }
      assertThat(plans).isSortedAccordingTo(Comparator.comparingLong(Plan::startEpochMillis));
      assertThat(plans).extracting(Plan::seed).containsOnly(plans.getFirst().seed());
      assertThat(result.output()).doesNotContain("s3cret");
      try (Stream<Path> files = Files.walk(result.folder())) {
        assertThat(files.filter(Files::isRegularFile).map(Cli::read))
            .noneMatch(text -> text.contains("s3cret"));
      }
      JsonNode before = result.json();
      Files.delete(result.folder().resolve(RunFiles.RESULT));
      Cli.execute("report", result.folder()).expectExit(0);
      assertThat(result.json()).isEqualTo(before);
    }
  }

  @Test
  void aVariedValueMakesASideEachAndTheirRunsCanBeComparedAgain() {
    try (RealServer server = RealServer.start(scratch)) {
      Cli.Result varied =
          into(
                  "varied",
                  "compare",
                  BRIEF,
                  "--target",
                  server.uri(),
                  flags("--vary load.pipeline=1,64 --rounds 1"))
              .expectExit(0);
      assertThat(row(varied, "throughput").get("candidate").asString()).isEqualTo("pipeline=64");
      assertThat(row(varied, "throughput").get("ratio").asDouble()).isGreaterThan(1);

      Cli.Result again =
          into(
                  "again",
                  "compare",
                  varied.folder().resolve("1-pipeline-1/round-01"),
                  varied.folder().resolve("2-pipeline-64/round-01"))
              .expectExit(0);

      assertThat(row(again, "throughput").get("ratio"))
          .isEqualTo(row(varied, "throughput").get("ratio"));
      assertThat(again.output()).contains("The scenarios differ in load");
    }
  }

  @Test
  void aTargetThatCannotBeReachedEndsTheComparisonInError() {
    String nobody = "redis://127.0.0.1:" + RealServer.freePort();

    Cli.Result result =
        into("out", "compare", "--target", "a=" + nobody, "--target", "b=" + nobody).expectExit(5);

    assertThat(result.output())
        .contains("a, round 1: The run could not be done")
        .doesNotContain("Round 2");
  }

  @Test
  void aComparisonThatATargetMakesUnsafeLeavesNothingBehind() throws IOException {
    try (RealServer roomy = RealServer.start(Files.createDirectory(scratch.resolve("roomy")));
        RealServer full = RealServer.start(scratch, "--maxmemory", "2mb")) {
      Cli.Result result =
          into(
              "out",
              "compare",
              flags("--keys 20k --warmup 0 --duration 250ms"),
              "--target",
              "a=" + roomy.uri(),
              "--target",
              "b=" + full.uri());

      assertThat(result.expectExit(2).output()).contains("maxmemory");
      assertThat(result.folder()).doesNotExist();
    }
  }

  @Test
  void aSearchThatWouldOutgrowMaxmemoryStopsAndKeepsItsSteps() {
    try (RealServer server = RealServer.start(scratch, "--maxmemory", "10mb")) {
      Cli.Result result =
          into(
              "out",
              "capacity",
              "--target",
              server.uri(),
              flags("--warmup 0 --duration 500ms --rate 40 --connections 2 --threshold p50<2s"),
              "--set",
              "workloads=[{name: log, vars: {v: {letters: 200k}}, command: 'RPUSH log ${v}'}]");

      assertThat(result.expectExit(2).output()).contains("Step 2", "was refused", "maxmemory");
      assertThat(result.number("/capacity")).isEqualTo(40);
    }
  }

  @Test
  void capacityFindsTheRateThatADelayAllows() throws IOException {
    // Two connections with 50 ms to a round trip carry 40 operations a second.
    Path scenario =
        Files.writeString(
            scratch.resolve("slow.yaml"),
            """
            load: {connections: 2, warmup: 0, duration: 1s, timeout: 2s}
            workloads: [{use: cache, keys: 50}]
            faults: [{kind: latency, at: 0s, for: 1s, delay: 50ms}]
            thresholds: [p50 < 200ms]
            """);
    try (RealServer server = RealServer.start(scratch)) {
      Cli.Result result =
          into(
              "out",
              "capacity",
              scenario,
              "--target",
              server.uri(),
              flags("--rate 25 --precision 100%"));

      assertThat(result.exitCode()).as(result.output()).isIn(0, 4);
      assertThat(result.number("/capacity")).isBetween(25L, 50L);
      assertThat(result.number("/limit")).isEqualTo(2 * result.number("/capacity"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          compare --target a=reference                               | needs two sides
          compare --target reference --target reference              | two sides are named
          compare --vary load.pipeline=1                             | expected PATH=A,B
          compare --vary load.pipelin=1,2                            | pipeline
          compare --vary target.config.requirepass=a,b               | would show in the report
          compare --vary load.pipeline=1,2 --rounds 0                | --rounds must be
          compare nowhere nothing                                    | no such folder
          compare one two --rate 5                                   | --rate is for a scenario
          capacity --threshold throughput>5                          | takes no threshold on it
          capacity --precision 0                                     | --precision must be
          merge nowhere                                              | is a run directory
          """)
  void badUsageRunsNothing(String line, String message) {
    Cli.Result result = into("out", flags(line)).expectExit(2);

    assertThat(result.output()).contains(message);
    assertThat(result.folder()).doesNotExist();
  }
}
