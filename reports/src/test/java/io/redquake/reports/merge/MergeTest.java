package io.redquake.reports.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.redquake.reports.Reports;
import io.redquake.reports.SimulatedRun;
import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.analysis.Tally;
import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.Threshold.Period;
import io.redquake.reports.store.RunReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class MergeTest {
  @TempDir Path root;

  private List<Path> shards(BiConsumer<Integer, SimulatedRun> change) throws IOException {
    List<Path> folders = new ArrayList<>();
    for (int number = 1; number <= 3; number++) {
      SimulatedRun run = new SimulatedRun().require("throughput > 2.5k");
      run.seed = number;
      run.durationMillis = 4_000;
      run.shard = new Plan.Shard(number, 3);
      change.accept(number, run);
      folders.add(run.write(root.resolve("shard-" + number)));
    }
    return folders;
  }

  private Path merged(List<Path> shards) throws IOException {
    return Merge.of(shards).writeTo(root.resolve("merged"));
  }

  @Test
  void countsAndHistogramsAreExactSums() throws IOException {
    List<Path> shards =
        shards((number, run) -> {
          run.startEpochMillis += number * 130L;
          run.serviceMillis *= number;
          run.fault("pause", 1_000, 1_500).serverStall(1_000, 1_500).serverSamples();
          run.between(1_000, 1_000 + number, call -> call.outcome = SimulatedRun.UNKNOWN);
        });

    Path merged = merged(shards.reversed());

    Analysis whole = new Analysis(RunReader.read(merged));
    for (int operation = 0; operation < 2; operation++) {
      Tally sum = new Tally();
      for (Path shard : shards) {
        sum.add(new Analysis(RunReader.read(shard)).operation(operation, Period.ALL));
      }
      Tally joined = whole.operation(operation, Period.ALL);
      assertThat(joined.counts()).isEqualTo(sum.counts());
      assertThat(joined.latency()).isEqualTo(sum.latency());
      assertThat(joined.service()).isEqualTo(sum.service());
    }
    JsonNode result = SimulatedRun.build(merged);
    assertThat(result.get("verdict").asString())
        .as(result.get("reasons").toString())
        .isEqualTo("pass");
    assertThat(result.at("/faults/0/startMillis").asLong()).isEqualTo(1_000);
    assertThat(result.at("/faults/0/endMillis").asLong()).isEqualTo(1_760);
    assertThat(result.at("/faults/0/errors").asLong()).isEqualTo(6);
    assertThat(result.get("faults")).hasSize(1);
  }

  @Test
  void aShardAloneLeavesThresholdsOnTotalsToTheMerge() throws IOException {
    Reports.Outcome outcome = Reports.build(shards((number, run) -> {}).getFirst());

    assertThat(outcome.exitCode()).isZero();
    assertThat(outcome.reason()).doesNotContain("held");
  }

  @Test
  void oneShardsViolationIsTheRunsAndLossesAddUp() throws IOException {
    List<Path> shards =
        shards((number, run) -> {
          run.startEpochMillis += number;
          Check.Outcome outcome = number == 2 ? Check.Outcome.INVALID : Check.Outcome.VALID;
          run.add(
              new Check(
                  "stock",
                  "kept",
                  outcome,
                  "as seen",
                  10,
                  List.of(new Check.Witness("connection 1", "sold", 5, 7L)),
                  new Check.Loss(number, true, null)),
              new Fact.NodeLoad("a:1", "primary", 10, 0, 1, 100, 100L * number, 900));
        });

    JsonNode result = SimulatedRun.build(merged(shards));

    assertThat(result.get("verdict").asString()).isEqualTo("incorrect");
    assertThat(result.get("checks")).hasSize(1);
    assertThat(result.at("/checks/0/explanation").asString()).startsWith("Shard 2");
    assertThat(result.at("/checks/0/witness/0/startNanos").asLong()).isEqualTo(1_000_005);
    assertThat(result.at("/checks/0/judged").asLong()).isEqualTo(30);
    assertThat(result.at("/lostWrites/count").asLong()).isEqualTo(6);
    assertThat(result.at("/nodes/0/ok").asLong()).isEqualTo(30);
  }

  @Test
  void aMissingShardIsInconclusiveThoughItsThroughputIsMissed() throws IOException {
    List<Path> shards = shards((number, run) -> {});

    Reports.Outcome outcome =
        Reports.build(
            merged(List.of(shards.getFirst(), root.resolve("nowhere"), shards.getLast())));

    assertThat(outcome.exitCode()).isEqualTo(4);
    assertThat(outcome.reason()).contains("Shard 2 of 3 is missing");
  }

  @Test
  void aLateShardIsInconclusive() throws IOException {
    Reports.Outcome outcome =
        Reports.build(
            merged(shards((number, run) -> run.startEpochMillis += number == 3 ? 6_000 : 0)));

    assertThat(outcome.exitCode()).isEqualTo(4);
    assertThat(outcome.reason()).contains("Shard 3 started 6 s late");
  }

  @Test
  void aShardThatWasReadyALittleLateDoesNotFailTheThroughput() throws IOException {
    List<Path> shards =
        shards((number, run) -> {
          run.require("throughput > 2.9k");
          if (number == 3) {
            run.startEpochMillis += 950;
            run.add(new Fact.Doubt("The run was ready 850 ms after --start-at."));
          }
        });

    Reports.Outcome outcome = Reports.build(merged(shards));

    assertThat(outcome.exitCode()).isEqualTo(4);
    assertThat(outcome.reason()).contains("not all of the load was sent as planned");
  }

  @Test
  void aShardInErrorIsTheRunsError() throws IOException {
    Reports.Outcome outcome =
        Reports.build(
            merged(
                shards((number, run) -> run.end = number == 1 ? Fact.End.error("refused") : null)));

    assertThat(outcome.exitCode()).isEqualTo(5);
    assertThat(outcome.reason()).contains("Shard 1: refused", "Shard 3 was interrupted");
  }

  @Test
  void whatIsNotOneRunsShardsIsRefused() throws IOException {
    List<Path> shards = shards((number, run) -> run.durationMillis = number == 3 ? 1_000 : 500);
    Path whole = new SimulatedRun().write(root.resolve("whole"));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Merge.of(shards))
        .withMessageContaining("differ in the");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Merge.of(List.of(shards.getFirst(), shards.getFirst())))
        .withMessageContaining("both shard 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Merge.of(List.of(whole)))
        .withMessageContaining("not a shard");
  }
}
