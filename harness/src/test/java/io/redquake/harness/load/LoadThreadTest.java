package io.redquake.harness.load;

import static io.redquake.harness.load.Simulation.MILLI;
import static io.redquake.harness.load.Simulation.ROUND_TRIP_NANOS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.redquake.harness.load.Simulation.Span;
import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Interval;
import io.redquake.reports.facts.Plan;
import io.redquake.workloads.api.OperationType;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoadThreadTest {
  private static final int CLOSED_LOOP = 0;

  @ParameterizedTest
  @ValueSource(ints = {1, 1_000, 50_000})
  void meetsTheRateAndLeavesOutTheWarmUp(int rate) throws InterruptedException {
    Simulation simulation = simulation(rate, 50, 1, 10_000, 5_000);

    assertThat(simulation.run()).isEqualTo(new Counts(10L * rate, 0, 0, 0, 0));
    assertThat(simulation.commandsReceived).isEqualTo(11L * rate);
    assertThat(simulation.latency.getMaxValue()).isCloseTo(ROUND_TRIP_NANOS, withinPercentage(1));
    assertThat(simulation.intervals.stream().mapToLong(Interval::due).sum()).isEqualTo(10L * rate);
  }

  @Test
  void aStoppedServerShowsInLatencyButNotInServiceTimeOrLag() throws InterruptedException {
    Simulation simulation = simulation(10_000, 50, 1, 10_000, 5_000);
    simulation.serverStopped = new Span(4_000, 5_000);

    assertThat(simulation.run().ok()).isEqualTo(100_000);
    assertThat(simulation.latency.getValueAtPercentile(95)).isBetween(495 * MILLI, 520 * MILLI);
    assertThat(simulation.latency.getValueAtPercentile(99)).isBetween(895 * MILLI, 910 * MILLI);
    assertThat(simulation.service.getValueAtPercentile(99)).isLessThan(MILLI);
    assertThat(simulation.lag.getMaxValue()).isLessThan(1_000);
    assertThat(simulation.intervals.get(19).backlog()).isCloseTo(9_950, withinPercentage(1));
  }

  @Test
  void aBacklogOfTheWarmUpDoesNotDelayWhatIsMeasured() throws InterruptedException {
    Simulation simulation = simulation(9_000, 1, 1, 2_000, 5_000);
    simulation.serverStopped = new Span(-900, -100);

    assertThat(simulation.run()).isEqualTo(new Counts(18_000, 0, 0, 0, 0));

    assertThat(simulation.latency.getMaxValue()).isLessThan(11 * MILLI);
    assertThat(simulation.latency.getValueAtPercentile(90)).isLessThan(2 * ROUND_TRIP_NANOS);
  }

  @Test
  void aStallThatBeginsInTheWarmUpStillShows() throws InterruptedException {
    Simulation simulation = simulation(1_000, 5, 1, 2_000, 5_000);
    simulation.serverStopped = new Span(-500, 500);

    assertThat(simulation.run()).isEqualTo(new Counts(2_000, 0, 0, 0, 0));

    assertThat(simulation.latency.getMaxValue()).isCloseTo(500 * MILLI, withinPercentage(1));
  }

  @Test
  void aStoppedGeneratorOwnsItsLag() throws InterruptedException {
    Simulation simulation = simulation(10_000, 50, 1, 10_000, 5_000);
    simulation.generatorStopped = new Span(4_000, 5_000);

    assertThat(simulation.run().ok()).isEqualTo(100_000);
    assertThat(simulation.lag.getValueAtPercentile(99)).isBetween(895 * MILLI, 905 * MILLI);
    assertThat(simulation.intervals.stream().mapToLong(Interval::pauseNanos).max().orElseThrow())
        .isCloseTo(1_000 * MILLI, withinPercentage(1));
  }

  @Test
  void timedOutAndUnsentOperationsStayInTheTail() throws InterruptedException {
    Simulation simulation = simulation(1_000, 5, 2, 6_000, 500);
    simulation.serverStopped = new Span(1_000, 3_000);

    Counts counts = simulation.run();

    assertThat(counts.scheduled()).isEqualTo(6_000).isEqualTo(simulation.latency.getTotalCount());
    assertThat(counts.unknown()).isEqualTo(10).isEqualTo(simulation.abandoned);
    assertThat(counts.unsent()).isCloseTo(1_490, withinPercentage(3));
    assertThat(simulation.latency.getValueAtPercentile(80)).isGreaterThanOrEqualTo(500 * MILLI);
    assertThat(simulation.wrongReplies).as("late replies given to the next caller").isZero();
  }

  @Test
  void outlivesADeadServerAndNeverSendsAnOperationTwice() throws InterruptedException {
    Simulation simulation = simulation(20_000, 5, 4, 3_000, 5_000);
    simulation.serverDead = new Span(1_000, 2_000);

    Counts counts = simulation.run();

    assertThat(counts.scheduled()).isEqualTo(60_000);
    assertThat(counts.unknown()).isBetween(1L, 20L);
    assertThat(counts.unsent()).isZero();
    assertThat(simulation.commandsReceived).isEqualTo(simulation.begun);
  }

  @ParameterizedTest
  @ValueSource(ints = {CLOSED_LOOP, 1_000})
  void aServerThatNeverComesBackGivesErrorsAndAnEnd(int rate) throws InterruptedException {
    Simulation simulation = simulation(rate, 5, 1, 1_000, 300);
    simulation.serverDead = new Span(100, 1_000_000);

    assertThat(simulation.run().unsent()).isGreaterThanOrEqualTo(rate == CLOSED_LOOP ? 15 : 899);
    assertThat(simulation.intervals.getLast().endMillis()).isLessThan(1_700);
  }

  @ParameterizedTest
  @ValueSource(ints = {CLOSED_LOOP, 40_000})
  void keepsThePipelineDepthExclusiveOperationsAndRepliesApart(int rate)
      throws InterruptedException {
    Simulation simulation = simulation(rate, 3, 5, 500, 5_000);
    simulation.types =
        List.of(OperationType.pipelined("plain", 9), OperationType.exclusive("watching", 1));
    simulation.rounds = 3;
    simulation.serverStopped = new Span(100, 120);

    Counts counts = simulation.run();

    assertThat(counts.errors()).isZero();
    assertThat(simulation.mostInFlight).isEqualTo(5);
    assertThat(simulation.exclusiveOverlaps).isZero();
    assertThat(simulation.wrongReplies).isZero();
    long watching = simulation.intervals.stream().mapToLong(i -> i.operations().get(1).ok()).sum();
    assertThat(watching).isCloseTo(counts.ok() / 10, withinPercentage(10));
  }

  @Test
  void aClosedLoopKeepsEveryPlaceFull() throws InterruptedException {
    Simulation simulation = simulation(CLOSED_LOOP, 2, 8, 1_000, 5_000);

    assertThat(simulation.run().ok()).isEqualTo(2 * 8 * 1_000 * MILLI / ROUND_TRIP_NANOS);
    assertThat(simulation.latency).isEqualTo(simulation.service);
  }

  @Test
  void connectingMayTakeLongerThanTheTimeoutForAReply() throws InterruptedException {
    Simulation simulation = simulation(100, 5, 1, 1_000, 20);
    simulation.connectNanos = 200 * MILLI;

    assertThat(simulation.run()).isEqualTo(new Counts(100, 0, 0, 0, 0));
  }

  @Test
  void aConnectionForEachOperationCostsItsConnectingAndNoErrors() throws InterruptedException {
    Simulation simulation = simulation(CLOSED_LOOP, 3, 1, 1_000, 5_000);
    simulation.reuseConnections = false;
    simulation.connectNanos = 7 * ROUND_TRIP_NANOS;

    assertThat(simulation.run().errors()).isZero();
    assertThat(simulation.latency.getValueAtPercentile(50))
        .isCloseTo(8 * ROUND_TRIP_NANOS, withinPercentage(1));
  }

  private static Simulation simulation(
      int rate, int connections, int pipeline, long durationMillis, long timeoutMillis) {
    return new Simulation(
        new LoadPlan(
            rate == CLOSED_LOOP ? List.of() : List.of(new Plan.Stage(rate, rate, durationMillis)),
            LoadPlan.Arrivals.EVEN,
            connections,
            pipeline,
            1,
            Duration.ofSeconds(1),
            Duration.ofMillis(durationMillis),
            Duration.ofMillis(timeoutMillis),
            LoadPlan.WHOLE));
  }
}
