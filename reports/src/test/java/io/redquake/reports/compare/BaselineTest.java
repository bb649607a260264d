package io.redquake.reports.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.redquake.reports.Reports;
import io.redquake.reports.SimulatedRun;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class BaselineTest {
  @TempDir Path root;
  private final SimulatedRun later = new SimulatedRun();

  @BeforeEach
  void writeBaseline() throws IOException {
    later.baseline =
        new Plan.Baseline(new SimulatedRun().write(root.resolve("before")).toString(), 0.1);
    later.seed = 2;
  }

  private Reports.Outcome outcome() throws IOException {
    return Reports.build(later.write(root.resolve("after")));
  }

  @Test
  void aRegressionBeyondToleranceAndNoiseFails() throws IOException {
    later.serviceMillis = 0.3;

    Reports.Outcome outcome = outcome();

    assertThat(outcome.exitCode()).isEqualTo(1);
    assertThat(outcome.reason()).containsPattern("p50 is 4.% higher");
  }

  @Test
  void lessThroughputFails() throws IOException {
    later.rate = 700;

    assertThat(outcome().reason()).contains("throughput is 30% lower");
  }

  @Test
  void aSureRegressionWithinTheTolerancePasses() throws IOException {
    later.serviceMillis = 0.21;

    assertThat(outcome().exitCode()).isZero();
  }

  @Test
  void aSureRegressionPassesIfOnlyItsEstimateIsBeyondTheTolerance() throws IOException {
    later.serviceMillis = 0.234;
    later.always(call -> call.service *= call.due % 2_000 < 1_000 ? 0.95 : 1.05);

    JsonNode result = later.result(root.resolve("after"));

    JsonNode median = result.get("comparisons").get(1);
    assertThat(median.get("metric").asString()).isEqualTo("p50");
    assertThat(median.get("ratio").asDouble()).isGreaterThan(1.1);
    assertThat(median.get("low").asDouble()).isStrictlyBetween(1.0, 1.1);
    assertThat(result.get("verdict").asString()).isEqualTo("pass");
  }

  @Test
  void throughputIsJudgedByTheKindEndOfItsIntervalToo() {
    Metric throughput = new Metric(Metric.Kind.THROUGHPUT, null);

    assertThat(new Ratio(throughput, 100, 85, 0.79, 0.91).surelyWorseBy(0.1)).isFalse();
    assertThat(new Ratio(throughput, 100, 85, 0.81, 0.89).surelyWorseBy(0.1)).isTrue();
  }

  @Test
  void aRegressionThatABusierHostAccountsForIsInconclusive() throws IOException {
    later.always(call -> call.lag = 3);
    assertThat(outcome().exitCode()).isEqualTo(4);

    later.serviceMillis = 10;
    assertThat(Reports.build(later.write(root.resolve("slow too"))).exitCode()).isEqualTo(1);
  }

  @Test
  void anImprovementPasses() throws IOException {
    later.serviceMillis = 0.05;

    assertThat(outcome().exitCode()).isZero();
  }

  @Test
  void oneHiccupIsNoiseAndIsMentioned() throws IOException {
    later.serverStall(4_100, 4_300);

    Reports.Outcome outcome = outcome();

    assertThat(outcome.exitCode()).isZero();
    assertThat(outcome.summary()).contains("p99 is", "within the noise");
  }

  @Test
  void theReportIsRebuiltWhenTheBaselineIsGone() throws IOException {
    later.serviceMillis = 0.3;
    JsonNode first = later.result(root.resolve("after"));

    Files.move(root.resolve("before"), root.resolve("elsewhere"));

    assertThat(SimulatedRun.build(root.resolve("after"))).isEqualTo(first);
  }

  @Test
  void aBaselineThatCannotBeReadOrARunTooShortIsInconclusive() throws IOException {
    later.durationMillis = 250;
    assertThat(outcome().exitCode()).isEqualTo(4);

    Files.move(root.resolve("before"), root.resolve("elsewhere"));
    assertThat(Reports.build(later.write(root.resolve("third"))).reason())
        .contains("could not be read");
  }

  @Test
  void anInterruptedRunIsNoBaseline() throws IOException {
    Path cut =
        new SimulatedRun().with(run -> run.end = Fact.End.interrupted()).write(root.resolve("cut"));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Reports.checkBaseline(cut))
        .withMessageContaining("not completed");
  }
}
