package io.redquake.reports.analysis;

import static io.redquake.reports.SimulatedRun.FAILED;
import static io.redquake.reports.SimulatedRun.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.reports.SimulatedRun;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Threshold.Period;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FaultWindowTest {
  @TempDir Path directory;

  private static Tally steady(Analysis analysis) {
    return analysis.select(any -> true, Period.STEADY);
  }

  private static FaultWindow window(Analysis analysis) {
    return analysis.periods().windows().getFirst();
  }

  @Test
  void aStallIsMeasuredAndKeptOutOfTheSteadyFigures() throws IOException {
    Analysis analysis =
        new SimulatedRun()
            .fault("pause", 3_100, 4_100)
            .serverStall(3_100, 4_100)
            .analyse(directory);

    FaultWindow window = window(analysis);
    assertThat(window.endMillis()).isEqualTo(4_250);
    assertThat(window.recovery()).isEqualTo(new Recovery(0, 150L));
    assertThat(window.operations()).isBetween(1_249L, 1_251L);
    assertThat(window.worstNanos()).isBetween(1_000_000_000L, 1_002_000_000L);
    assertThat(window.unavailableMillis()).isEqualTo(900);
    assertThat(steady(analysis).latency().getMaxValue()).isLessThan(1_000_000);
    assertThat(steady(analysis).counts().scheduled() + window.operations()).isEqualTo(10_000);
  }

  @Test
  void theWindowLastsUntilLatencyIsBack() throws IOException {
    Analysis analysis =
        new SimulatedRun()
            .fault("kill", 2_000, 3_000)
            .between(3_000, 5_400, call -> call.service = 8)
            .analyse(directory);

    assertThat(window(analysis).endMillis()).isEqualTo(5_500);
    assertThat(window(analysis).recovery()).isEqualTo(new Recovery(2_250, 2_500L));
  }

  @Test
  void withinAMillisecondOfBeforeIsRecovered() throws IOException {
    Analysis analysis =
        new SimulatedRun()
            .fault("kill", 2_000, 3_000)
            .between(3_000, 10_000, call -> call.service += 0.8)
            .analyse(directory);

    assertThat(window(analysis).recovery().atMostMillis()).isZero();
  }

  @Test
  void aWindowWithoutRecoveryStaysOpenToTheEnd() throws IOException {
    Analysis analysis =
        new SimulatedRun()
            .fault("kill", 2_000, 3_000)
            .between(2_000, 10_000, call -> call.outcome = FAILED)
            .between(2_000, 9_950, call -> call.service = 20)
            .analyse(directory);

    assertThat(window(analysis).endMillis()).isEqualTo(analysis.run().endMillis());
    assertThat(window(analysis).recovery().atMostMillis()).isNull();
    assertThat(window(analysis).errors()).isEqualTo(8_000);
    assertThat(window(analysis).unavailableMillis()).isEqualTo(8_000);
    assertThat(steady(analysis).counts().errors()).isZero();
  }

  @Test
  void aSlowOperationThatEndsJustAfterTheWindowBelongsToIt() throws IOException {
    Analysis analysis =
        new SimulatedRun()
            .fault("latency", 2_000, 2_999)
            .between(2_000, 2_999, call -> call.service += 5)
            .analyse(directory);

    assertThat(window(analysis).endMillis()).isEqualTo(3_000);
    assertThat(steady(analysis).latency().getMaxValue()).isLessThan(1_000_000);
  }

  @Test
  void theWindowLastsUntilTheBacklogIsEmptyThoughLatencyWasAsHighBefore() throws IOException {
    Analysis analysis =
        new SimulatedRun()
            .serverStall(1_000, 1_400)
            .fault("pause", 3_000, 3_400)
            .between(3_000, 4_000, call -> call.queued = 400 - (call.due - 3_000) * 0.4)
            .analyse(directory);

    assertThat(window(analysis).endMillis()).isEqualTo(4_000);
  }

  @Test
  void aTimeoutThatBeganInTheWindowBelongsToItThoughItEndsLater() throws IOException {
    Analysis analysis =
        new SimulatedRun()
            .fault("partition", 2_000, 3_000)
            .between(
                2_500,
                2_503,
                call -> {
                  call.service = 5_000;
                  call.outcome = UNKNOWN;
                })
            .between(9_000, 9_001, call -> call.outcome = FAILED)
            .analyse(directory);

    assertThat(window(analysis).endMillis()).isEqualTo(3_000);
    assertThat(window(analysis).errors()).isEqualTo(3);
    assertThat(steady(analysis).counts().unknown()).isZero();
    assertThat(steady(analysis).counts().failed()).isEqualTo(1);
    assertThat(steady(analysis).latency().getMaxValue()).isLessThan(1_000_000);
  }

  @Test
  void anErrorJustBeforeTheFaultWasNotedBelongsToIt() throws IOException {
    Analysis analysis =
        new SimulatedRun()
            .fault("kill", 2_010, 3_000)
            .between(1_995, 3_000, call -> call.outcome = FAILED)
            .analyse(directory);

    assertThat(steady(analysis).counts().errors()).isZero();
  }

  @Test
  void errorsThatTrickleOnKeepTheWindowOpen() throws IOException {
    Analysis analysis =
        new SimulatedRun()
            .fault("kill", 2_000, 3_000)
            .between(3_700, 3_701, call -> call.outcome = FAILED)
            .between(4_400, 4_401, call -> call.outcome = FAILED)
            .analyse(directory);

    assertThat(window(analysis).endMillis()).isEqualTo(4_500);
    assertThat(steady(analysis).counts().errors()).isZero();
  }

  @Test
  void timeUnderALaterFaultIsNotTheEarlierOnesRecovery() throws IOException {
    List<FaultWindow> windows =
        new SimulatedRun()
            .fault("reset", 2_000, 2_500)
            .fault("latency", 2_750, 7_000)
            .between(2_750, 6_900, call -> call.service += 20)
            .analyse(directory)
            .periods()
            .windows();

    assertThat(windows.getFirst().endMillis()).isEqualTo(7_000);
    assertThat(windows.getFirst().recovery()).isEqualTo(new Recovery(0, 250L));
  }

  @Test
  void aFaultAtTheStartHasAnEndButNoTimeToRecover() throws IOException {
    Analysis analysis =
        new SimulatedRun()
            .fault("latency", 0, 2_000)
            .between(0, 2_000, call -> call.service += 20)
            .analyse(directory);

    assertThat(window(analysis).endMillis()).isEqualTo(2_250);
    assertThat(window(analysis).recovery().atMostMillis()).isNull();
  }

  @Test
  void oneOperationASecondRecoversToo() throws IOException {
    Analysis analysis =
        new SimulatedRun()
            .with(run -> run.rate = 1)
            .fault("pause", 2_500, 4_500)
            .serverStall(2_500, 4_500)
            .analyse(directory);

    assertThat(window(analysis).operations()).isEqualTo(2);
    assertThat(window(analysis).endMillis()).isEqualTo(4_750);
  }

  @Test
  void aLongRunsTimelineJoinsIntervalsAndLosesNoOperation() throws IOException {
    Timeline timeline =
        new SimulatedRun()
            .with(run -> run.rate = 1)
            .with(run -> run.durationMillis = 1_000_000)
            .with(run -> run.operations = run.operations.subList(0, 1))
            .analyse(directory)
            .timeline();

    assertThat(timeline.total()).hasSize(2_000);
    assertThat(timeline.total().stream().mapToLong(point -> point.counts().ok()).sum())
        .isEqualTo(1_000);
  }

  @Test
  void operationsOnTheirWayAtTheEndDoNotLowerThroughput() throws IOException {
    Analysis analysis =
        new SimulatedRun()
            .always(call -> call.service = 20)
            .between(9_990, 9_991, call -> call.service = 2_000)
            .analyse(directory);

    assertThat(analysis.throughput()).isEqualTo(1_000);
  }

  @Test
  void oneStragglerBehindASmallBacklogDoesNotStretchTheTime() throws IOException {
    Analysis analysis =
        new SimulatedRun()
            .serverStall(9_700, 10_100)
            .between(9_990, 9_991, call -> call.service = 4_000)
            .analyse(directory);

    assertThat(analysis.throughput()).isBetween(969.0, 971.0);
  }

  @Test
  void theDrainOfAnInterruptedRunDoesNotLowerTheAskedRate() throws IOException {
    SimulatedRun run = new SimulatedRun().with(it -> it.end = Fact.End.interrupted());
    run.stopAskingAtMillis = 2_100;

    assertThat(run.serverStall(2_000, 3_000).analyse(directory).askedRate()).isEqualTo(1_000);
  }

  @Test
  void aBacklogWorkedOffInTheDrainDoesNotInflateThroughput() throws IOException {
    Analysis analysis =
        new SimulatedRun().always(call -> call.queued = call.due / 4).analyse(directory);

    assertThat(analysis.throughput()).isBetween(799.0, 801.0);
    assertThat(analysis.askedRate()).isEqualTo(1_000);
    assertThat(analysis.generator().cpuSeconds()).isEqualTo(1.0);
  }
}
