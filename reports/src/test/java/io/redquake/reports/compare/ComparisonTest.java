package io.redquake.reports.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.reports.Examples;
import io.redquake.reports.SimulatedRun;
import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Fact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class ComparisonTest {
  private static final BiConsumer<String, SimulatedRun> NEW_IS_SLOWER =
      (side, run) -> run.serviceMillis = side.equals("new") ? 0.6 : 0.2;

  @TempDir Path directory;

  private JsonNode compare(int rounds, boolean gate, BiConsumer<String, SimulatedRun> change)
      throws IOException {
    return SimulatedRun.build(Examples.comparison(directory, rounds, gate, change));
  }

  private static JsonNode row(JsonNode result, String metric) {
    return result
        .get("comparisons")
        .valueStream()
        .filter(row -> row.get("metric").asString().equals(metric))
        .findFirst()
        .orElseThrow();
  }

  private static String outcome(JsonNode result, String metric) {
    return row(result, metric).get("outcome").asString();
  }

  @Test
  void aSlowerCandidateIsWorseWithAnIntervalAroundTheTrueRatio() throws IOException {
    JsonNode result = compare(5, false, NEW_IS_SLOWER);

    JsonNode median = row(result, "p50");
    assertThat(median.get("baseline").asString()).isEqualTo("old");
    assertThat(median.get("candidate").asString()).isEqualTo("new");
    // 0.6 ms over 0.2 ms, each with 0.01 ms of lag.
    assertThat(median.get("low").asDouble()).isBetween(2.6, 0.61 / 0.21);
    assertThat(median.get("high").asDouble()).isBetween(0.61 / 0.21, 3.2);
    assertThat(outcome(result, "p50")).isEqualTo("worse");
    assertThat(outcome(result, "stock.deduct:p95")).isEqualTo("worse");
    assertThat(outcome(result, "throughput")).isEqualTo("same");
    assertThat(outcome(result, "serverMemory")).isEqualTo("same");
    assertThat(result.get("verdict").asString()).isEqualTo("pass");
    assertThat(result.get("comparisons").findValuesAsString("metric")).doesNotContain("p999");
  }

  @Test
  void beingWorseFailsOnRequest() throws IOException {
    assertThat(compare(4, true, NEW_IS_SLOWER).get("verdict").asString()).isEqualTo("failed");
  }

  @Test
  void moreThroughputIsBetter() throws IOException {
    JsonNode result =
        compare(4, true, (side, run) -> run.rate = side.equals("new") ? 1_500 : 1_000);

    assertThat(outcome(result, "throughput")).isEqualTo("better");
    assertThat(outcome(result, "serverCpuPerOperation")).isEqualTo("better");
  }

  @Test
  void noiseLargerThanTheDifferenceIsUndecided() throws IOException {
    JsonNode result =
        compare(
            4,
            true,
            (side, run) -> run.serviceMillis = run.seed % 3 == 0 ? 0.3 : run.seed > 4 ? 0.24 : 0.2);

    assertThat(outcome(result, "p50")).isEqualTo("undecided");
  }

  @Test
  void aViolationInOneRoundMakesTheComparisonIncorrect() throws IOException {
    JsonNode result =
        compare(
            2,
            false,
            (side, run) -> {
              Check.Outcome outcome = run.seed == 4 ? Check.Outcome.INVALID : Check.Outcome.VALID;
              run.add(new Check("stock", "not oversold", outcome, "as seen", 9, List.of(), null));
            });

    assertThat(result.get("verdict").asString()).isEqualTo("incorrect");
    assertThat(result.at("/reasons/0").asString()).startsWith("new, round 2: Check");
    assertThat(result.get("sides").findValuesAsString("outcome"))
        .containsExactly("valid", "invalid");
  }

  @Test
  void aViolationInTheRehearsalCountsThoughItsFiguresDoNot() throws IOException {
    Examples.comparison(directory, 2, false, (side, run) -> {});
    Examples.hostile().write(directory.resolve("rehearsal"));
    Path plan = directory.resolve("comparison.json");
    Files.writeString(plan, Files.readString(plan).replaceFirst("null", "\"rehearsal\""));

    JsonNode result = SimulatedRun.build(directory);

    assertThat(result.get("verdict").asString()).isEqualTo("incorrect");
    assertThat(result.at("/reasons/0").asString()).startsWith("old, in its rehearsal");
    assertThat(row(result, "throughput").get("ratio").asDouble()).isEqualTo(1);
  }

  @Test
  void anInterruptedComparisonUsesItsWholeRoundsAndIsInconclusive() throws IOException {
    JsonNode result =
        compare(
            3, false, (side, run) -> run.end = run.seed == 6 ? Fact.End.interrupted() : run.end);

    assertThat(result.get("rounds").asInt()).isEqualTo(2);
    assertThat(result.get("verdict").asString()).isEqualTo("inconclusive");
  }

  @Test
  void finishedRunsAreComparedAndTheirDifferencesPointedOut() throws IOException {
    JsonNode result =
        compare(
            1,
            false,
            NEW_IS_SLOWER.andThen((side, run) -> {
              run.host = side + "-host";
              run.scenario = run.scenario.replace("1000", side.equals("new") ? "5000" : "1000");
            }));

    assertThat(outcome(result, "p50")).isEqualTo("worse");
    assertThat(result.get("notes").toString())
        .contains("workloads.0.keys (1000 against 5000)", "host (old-host against new-host)")
        .contains("cannot show drift");
  }
}
