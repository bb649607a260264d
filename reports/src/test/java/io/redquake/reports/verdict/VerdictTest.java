package io.redquake.reports.verdict;

import static io.redquake.reports.SimulatedRun.EXPECTED;
import static io.redquake.reports.SimulatedRun.FAILED;
import static io.redquake.reports.SimulatedRun.OK;
import static io.redquake.reports.SimulatedRun.UNSENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.reports.Reports;
import io.redquake.reports.SimulatedRun;
import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Fact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class VerdictTest {
  @TempDir Path root;

  private void expect(SimulatedRun run, int exitCode, String... inReason) throws IOException {
    Judgement judgement = judge(run);
    String reasons = String.join(" ", judgement.reasons());
    assertThat(judgement.verdict().exitCode()).as(reasons).isEqualTo(exitCode);
    for (String words : inReason) {
      assertThat(reasons).contains(words);
    }
  }

  private Judgement judge(SimulatedRun run) throws IOException {
    return Judge.of(run.analyse(Files.createTempDirectory(root, "run")));
  }

  private static Check check(Check.Outcome outcome, Check.Loss loss) {
    return new Check("stock", "never oversold", outcome, "as seen", 100, List.of(), loss);
  }

  private static SimulatedRun withErrors() {
    return new SimulatedRun()
        .between(
            5_000,
            5_010,
            call -> {
              call.outcome = FAILED;
              call.error = "OOM command not allowed";
            });
  }

  @Test
  void thresholdsThatHoldPass() throws IOException {
    expect(
        new SimulatedRun()
            .require("p99 < 5ms", "mean < 1ms", "errors <= 0", "throughput >= 490 of cache.get")
            .add(check(Check.Outcome.VALID, null)),
        0,
        "10,000 operations ran without an error",
        "4 thresholds held");
  }

  @Test
  void eachKindOfThresholdCanBeMissed() throws IOException {
    expect(new SimulatedRun().require("p99 < 1us"), 1, "'p99 < 1us' was missed");
    expect(new SimulatedRun().require("mean < 100us"), 1, "Mean was");
    expect(new SimulatedRun().require("throughput > 1k"), 1, "1,000/s");
    expect(withErrors().require("errors < 0.1%"), 1, "10 of 10,000");
    expect(withErrors().require("errors < 10"), 1);
    expect(new SimulatedRun().serverStall(3_000, 4_000).require("p95 < 100ms"), 1, "p95 was 50");
  }

  @Test
  void aThresholdCoversOnlyItsOperationsAndPeriod() throws IOException {
    SimulatedRun run =
        new SimulatedRun()
            .always(call -> call.service += call.operation == 1 ? 10 : 0)
            .fault("pause", 3_000, 4_000)
            .serverStall(3_000, 4_000);

    expect(run.require("max < 5ms of cache during steady", "p50 > 100ms during faults"), 0);
    expect(run.require("p50 < 5ms of stock.deduct during steady"), 1, "stock.deduct");
  }

  @Test
  void aThresholdOnNoSamplesIsInconclusive() throws IOException {
    expect(new SimulatedRun().require("p99 < 5ms during faults"), 4, "No operation was measured");
    expect(new SimulatedRun().require("errors < 1% during faults"), 4);
    expect(new SimulatedRun().require("throughput > 1 during faults"), 4);
    expect(new SimulatedRun().require("recovery < 3s"), 4, "No fault");
    expect(new SimulatedRun().require("lost-writes < 10"), 4);
  }

  @Test
  void errorsOutsideFaultsFailUnlessAThresholdAllowsThem() throws IOException {
    expect(withErrors(), 1, "10 operations ended in error", "OOM command not allowed");
    expect(withErrors().require("errors < 1%"), 0);
    expect(withErrors().require("errors < 1% of cache"), 1, "5 operations");
    expect(withErrors().fault("memory-pressure", 5_000, 5_500), 0, "10 errors in faults");
    expect(withErrors().fault("reset", 1_000, 1_100).require("errors < 1% during faults"), 1);
    expect(new SimulatedRun().between(0, 100, call -> call.outcome = EXPECTED), 0);
  }

  @Test
  void errorsThatNeverStopAreNotExcusedByAnEarlierFault() throws IOException {
    for (int every : new int[] {1, 400}) {
      SimulatedRun run =
          new SimulatedRun()
              .fault("kill", 2_000, 3_000)
              .between(2_000, 10_000, call -> call.outcome = call.due % every == 0 ? FAILED : OK);
      expect(run, 1, "ended in error outside the faults");
      expect(run.fault("partition", 4_000, 9_000), 0);
    }
  }

  @Test
  void aServerThatNeverAnswersAgainDoesNotPass() throws IOException {
    SimulatedRun run =
        new SimulatedRun()
            .fault("reset", 2_000, 3_000)
            .between(2_000, 10_000, call -> call.service = 5_000)
            .between(2_000, 10_000, call -> call.outcome = SimulatedRun.UNKNOWN);

    expect(run, 4, "failed or hung until the run ended");
  }

  @Test
  void recoveryIsJudgedByWhatWasSeen() throws IOException {
    SimulatedRun slow =
        new SimulatedRun().fault("kill", 2_000, 3_000).between(3_000, 5_400, c -> c.service = 8);
    expect(slow.require("recovery < 3s"), 0);
    expect(slow.require("recovery < 2.4s"), 4, "between 2.25 s and 2.5 s");
    expect(slow.require("recovery < 2s"), 1, "took 2.5 s");

    SimulatedRun never =
        new SimulatedRun().fault("kill", 2_000, 3_000).between(3_000, 10_000, c -> c.service = 8);
    expect(never, 0);
    expect(never.require("recovery < 30s"), 4, "was not seen");
    expect(never.require("recovery < 3s"), 1, "had not recovered");

    SimulatedRun lagging =
        new SimulatedRun().fault("kill", 2_000, 3_000).between(3_000, 7_000, c -> c.lag = 8);
    expect(lagging.require("recovery < 3s"), 4, "generator's own delays");
  }

  @Test
  void lostWritesAreCountedAndJudged() throws IOException {
    Check.Loss exact = new Check.Loss(12, true, 800_000_000L);
    expect(
        new SimulatedRun().add(check(Check.Outcome.INVALID, exact)),
        3,
        "12 acknowledged writes were lost, the oldest from 800 ms before");

    SimulatedRun allowed = new SimulatedRun().add(check(Check.Outcome.VALID, exact));
    expect(allowed.require("lost-writes < 20"), 0);
    expect(allowed.require("lost-writes < 10 of stock"), 1);

    SimulatedRun atLeast =
        new SimulatedRun().add(check(Check.Outcome.VALID, new Check.Loss(12, false, null)));
    expect(atLeast.require("lost-writes < 20"), 4, "At least 12");
    expect(atLeast.require("lost-writes < 10"), 1);
  }

  @Test
  void aGeneratorThatIsSometimesLateButSendsEverythingPasses() throws IOException {
    SimulatedRun run = new SimulatedRun().generatorStall(9_850, 10_020);
    for (long at = 100; at < 9_800; at += 250) {
      run.generatorStall(at, at + 30);
    }
    expect(run, 0);
  }

  @Test
  void lagThatDecidesAThresholdIsInconclusive() throws IOException {
    expect(
        new SimulatedRun().generatorStall(3_000, 3_400).require("p99 < 50ms"),
        4,
        "generator's own delays");
    expect(new SimulatedRun().always(call -> call.lag = 3).require("p50 < 2ms", "mean < 2ms"), 4);
  }

  @Test
  void theBacklogThatTheGeneratorsStallLeftIsItsOwnToo() throws IOException {
    // At two thirds of the server's pace, a stall of 900 ms is worked off in 1.8 s.
    SimulatedRun run =
        new SimulatedRun()
            .generatorStall(3_000, 3_900)
            .between(3_000, 5_700, call -> call.queued = 900 - (call.due - 3_000) / 3 - call.lag);

    expect(run.require("p99 < 100ms"), 4, "generator's own delays");
  }

  @Test
  void aPassingBacklogIsBlamedOnWhoeverHadNoTimeToSpare() throws IOException {
    SimulatedRun run =
        new SimulatedRun()
            .between(2_000, 6_000, call -> call.queued = (2_000 - Math.abs(call.due - 4_000)) / 5)
            .require("p99 < 200ms");

    expect(run, 1);
    expect(run.with(it -> it.busyShare = 0.99), 4, "generator's own delays");
  }

  @Test
  void lagDoesNotExcuseASlowServer() throws IOException {
    expect(
        new SimulatedRun()
            .generatorStall(1_000, 1_400)
            .serverStall(6_000, 6_400)
            .require("p99 < 50ms"),
        1);
    SimulatedRun slowAndLate = new SimulatedRun().with(run -> run.serviceMillis = 6);
    for (long at = 100; at < 9_800; at += 250) {
      slowAndLate.generatorStall(at, at + 30);
    }
    expect(slowAndLate.require("p50 < 5ms"), 1);
  }

  @Test
  void pausesDoNotExcuseTheUsualServiceTimeAtALowRate() throws IOException {
    SimulatedRun run = new SimulatedRun().with(it -> it.rate = 100);
    for (long at = 105; at < 10_000; at += 250) {
      run.generatorStall(at, at + 2);
    }

    expect(run.require("p99 < 1us"), 1);
  }

  @Test
  void throughputThatThePausedGeneratorLostIsInconclusive() throws IOException {
    for (boolean closedLoop : new boolean[] {false, true}) {
      SimulatedRun run =
          new SimulatedRun()
              .with(it -> it.closedLoop = closedLoop)
              .generatorStall(2_000, 8_000)
              .between(2_000, 3_000, call -> call.outcome = UNSENT);
      expect(run.require("throughput > 950"), 4, "generator's own delays");
      expect(run.require("throughput > 5k"), 1);
    }
  }

  @Test
  void fallingBehindIsBlamedOnWhoeverWasTheLimit() throws IOException {
    SimulatedRun behind =
        new SimulatedRun()
            .always(call -> call.queued = Math.min(5_000, call.due))
            .between(5_000, 10_000, call -> call.outcome = UNSENT)
            .require("p99 < 5ms", "throughput > 900");

    expect(behind, 1, "5,000 operations ended in error");
    expect(behind.with(run -> run.busyShare = 0.99), 4, "The generator could not keep the rate");
  }

  @Test
  void aFaultAtTheEndDoesNotHideThatTheGeneratorWasBehind() throws IOException {
    SimulatedRun behind =
        new SimulatedRun()
            .always(call -> call.queued = call.due / 4)
            .fault("latency", 9_000, 9_500)
            .require("p99 < 5ms");

    expect(behind, 1, "'p99 < 5ms' was missed");
    expect(behind.with(run -> run.busyShare = 0.99), 4, "The generator could not keep the rate");
  }

  @Test
  void aClientLibraryMayBeWhatDidNotKeepUp() throws IOException {
    SimulatedRun behind = new SimulatedRun().always(call -> call.queued = call.due / 4);

    assertThat(judge(behind).remarks())
        .anyMatch(note -> note.startsWith("The server did not keep up"));
    assertThat(judge(behind.with(run -> run.driver = "jedis")).remarks())
        .anyMatch(note -> note.contains("or the client library jedis"));
  }

  @Test
  void aGeneratorThatStoodStillForASecondIsInconclusive() throws IOException {
    expect(new SimulatedRun().generatorStall(3_000, 4_500), 4, "behind its own schedule");
  }

  @Test
  void whatWasNotProvedIsInconclusive() throws IOException {
    Fact.FaultStart start = new Fact.FaultStart(1, "kill", "", 3_000);
    expect(
        new SimulatedRun().add(start, new Fact.FaultEnd(1, 3_100, false, true, "alive")),
        4,
        "no effect");
    expect(
        new SimulatedRun().add(start, new Fact.FaultEnd(1, 3_100, true, false, "down")),
        4,
        "not healed");
    expect(new SimulatedRun().add(start), 4, "had not ended");
    expect(new SimulatedRun().with(run -> run.missingFaults = 1), 4, "0 of 1 planned fault");
    expect(new SimulatedRun().add(check(Check.Outcome.UNKNOWN, null)), 4, "undecided");
    expect(new SimulatedRun().add(new Fact.Doubt("shard 2 is missing")), 4, "shard 2 is missing.");
    expect(new SimulatedRun().with(run -> run.rate = 0), 4, "No operation was measured");
  }

  @Test
  void anInterruptedRunIsJudgedOnTheTimeItHad() throws IOException {
    SimulatedRun run =
        new SimulatedRun()
            .with(it -> it.stopAtMillis = 3_000)
            .with(it -> it.end = Fact.End.interrupted())
            .between(2_990, 3_000, call -> call.outcome = UNSENT)
            .require("throughput > 900");

    expect(run, 4, "interrupted after 3 s of 10 s");
    expect(run.with(it -> it.end = null), 4, "cut off");
    expect(run.require("throughput > 2k"), 4, "not all of the load was sent");
  }

  @Test
  void theGravestVerdictWins() throws IOException {
    SimulatedRun run = new SimulatedRun().add(check(Check.Outcome.UNKNOWN, null));

    expect(run, 4);
    expect(run.require("p99 < 1us"), 1);
    expect(run.with(it -> it.end = Fact.End.error("disk full")), 5, "disk full");
    expect(run.add(check(Check.Outcome.INVALID, null)), 3);
  }

  @Test
  void aRunThatNeverBeganHasNullsAndNoZeros() throws IOException {
    JsonNode result =
        new SimulatedRun()
            .with(run -> run.stopAtMillis = 0)
            .with(run -> run.end = Fact.End.error("connection refused"))
            .add(new Fact.FaultStart(1, "kill", "", 0))
            .require("p99 < 5ms", "throughput > 1", "recovery < 1s")
            .result(root);

    assertThat(result.get("verdict").asString()).isEqualTo("error");
    for (String path :
        List.of(
            "/throughput", "/latencyMicros/p50", "/serviceMicros/max", "/generator/cpuSeconds")) {
      assertThat(result.at(path).isNull()).as(path).isTrue();
    }
  }

  @Test
  void aClosedLoopSaysSoInEveryOutput() throws IOException {
    Reports.Outcome outcome =
        Reports.build(new SimulatedRun().with(run -> run.closedLoop = true).write(root));

    assertThat(outcome.exitCode()).isZero();
    assertThat(outcome.summary()).contains("service time only");
    for (String file : List.of("result.json", "junit.xml", "summary.md", "report.html")) {
      assertThat(root.resolve(file)).content().contains("service time only");
    }
  }
}
