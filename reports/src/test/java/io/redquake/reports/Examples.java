package io.redquake.reports;

import io.redquake.reports.capacity.CapacityPlan;
import io.redquake.reports.compare.ComparisonPlan;
import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.store.RunFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Directories that several tests read. */
public final class Examples {
  /** Markup for every format, a terminal's escape, and half a character. */
  public static final String HOSTILE =
      "</script><img src=x onerror=alert(1)> ]]> &amp; [a](http://x.test) **b** | @all \"q\" `c`"
          + " \u001b[2J\u0000\n# h \ud83d";

  private Examples() {}

  /** A run with something in every part of its report. */
  public static SimulatedRun eventful() {
    return new SimulatedRun()
        .serverSamples()
        .fault("kill", 2_000, 3_000)
        .serverStall(2_000, 3_000)
        .between(2_000, 2_010, call -> call.outcome = SimulatedRun.UNKNOWN)
        .serverStall(7_100, 7_200)
        .add(
            new Fact.SlowCommand(7_200, 100, 98_000, "HGETALL", "cart:7"),
            new Fact.Figure("stock", "sold out", 12.5, "%"),
            new Fact.NodeLoad("127.0.0.1:7000", "primary", 7_500, 0, 3, 200, 900, 1_000_000),
            new Fact.NodeLoad("127.0.0.1:7001", "primary", 2_490, 10, 0, 210, 950, 1_000_000),
            new Check(
                "cache",
                "values are whole",
                Check.Outcome.VALID,
                "all were",
                5_000,
                List.of(),
                null))
        .require("p99 < 5s");
  }

  /** An incorrect run in which every text that a user or a server supplies is hostile. */
  public static SimulatedRun hostile() {
    return new SimulatedRun()
        .with(run -> run.name = HOSTILE)
        .with(run -> run.durationMillis = 3_000)
        .with(run -> run.operations = List.of(new Plan.Operation(HOSTILE, "get")))
        .fault(HOSTILE, 250, 500)
        .serverStall(2_100, 2_200)
        .between(
            2_600,
            2_610,
            call -> {
              call.outcome = SimulatedRun.FAILED;
              call.error = HOSTILE;
            })
        .add(
            new Fact.Note(HOSTILE),
            new Fact.SlowCommand(2_200, 100, 98_000, "HGETALL", HOSTILE),
            new Check(
                "stock",
                HOSTILE,
                Check.Outcome.INVALID,
                HOSTILE,
                10,
                List.of(
                    new Check.Witness(HOSTILE, HOSTILE, 1_000, 2_000L),
                    new Check.Witness("final read", "GET k", 900_000_000, null)),
                new Check.Loss(1, true, null)));
  }

  /** A comparison of "old" and "new", whose runs the caller changes by side and round. */
  public static Path comparison(
      Path directory, int rounds, boolean failIfWorse, BiConsumer<String, SimulatedRun> change)
      throws IOException {
    List<ComparisonPlan.Side> sides = new ArrayList<>();
    long seed = 0;
    for (String side : List.of("old", "new")) {
      List<String> runs = new ArrayList<>();
      for (int round = 1; round <= rounds; round++) {
        SimulatedRun run = new SimulatedRun();
        run.seed = ++seed;
        run.durationMillis = 2_500;
        change.accept(side, run.serverSamples());
        runs.add(side + "/" + round);
        run.write(directory.resolve(runs.getLast()));
      }
      sides.add(new ComparisonPlan.Side(side, runs));
    }
    RunFiles.write(
        directory.resolve(RunFiles.COMPARISON),
        new ComparisonPlan(RunFiles.FORMAT, "redquake compare", sides, failIfWorse));
    return directory;
  }

  /** A search that tried these runs. */
  public static Path capacity(Path directory, boolean finished, SimulatedRun... steps)
      throws IOException {
    List<String> folders = new ArrayList<>();
    for (SimulatedRun step : steps) {
      folders.add("step-" + folders.size());
      step.write(Files.createDirectories(directory.resolve(folders.getLast())));
    }
    RunFiles.write(
        directory.resolve(RunFiles.CAPACITY),
        new CapacityPlan(RunFiles.FORMAT, "redquake capacity", folders, finished));
    return directory;
  }

  /** One step of a search for the highest rate with a p99 under 5 ms. */
  public static SimulatedRun step(int rate, double serviceMillis) {
    return new SimulatedRun()
        .with(run -> run.rate = rate)
        .with(run -> run.serviceMillis = serviceMillis)
        .with(run -> run.durationMillis = 1_000)
        .require("p99 < 5ms");
  }
}
