package io.redquake.harness.run;

import io.redquake.harness.client.RunClock;
import io.redquake.harness.scenario.Scenario;
import io.redquake.harness.target.Target;
import io.redquake.reports.Reports;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.store.RunWriter;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Supplier;

/** Runs a scenario and leaves its facts in a run directory, from which the reports are built. */
public record Runner(RunOptions options, Progress progress, Interrupt interrupt) {

  /** Throws a {@link UsageException} for whatever can be refused without a server. */
  public void validate(Scenario scenario) {
    scenario.faults().check(scenario.target(), options.allowDisruption());
    Plan.Baseline baseline = scenario.baseline();
    if (baseline != null) {
      try {
        Reports.checkBaseline(Path.of(baseline.folder()));
      } catch (IllegalArgumentException e) {
        throw new UsageException("The baseline cannot be used: " + e.getMessage());
      }
    }
    if (options.shard() != null && options.shard().count() > 1 && scenario.target().ours()) {
      throw new UsageException(
          "--shard needs a target given by its URI: each generator would start a server of its own");
    }
    Instant startAt = options.startAt();
    if (startAt != null && startAt.isAfter(Instant.now().plusSeconds(86_400))) {
      throw new UsageException("--start-at is more than a day away: " + startAt);
    }
    RunFolder nowhere = new RunFolder(Path.of(""));
    try (Workloads workloads = new Workloads(scenario, 1, new KeyPrefix(""), nowhere, () -> 0)) {
      PlanFacts.checkThresholds(scenario, workloads.mix().operations());
      if (scenario.replication().readsFromReplicas() && !workloads.mix().hasStaleReads()) {
        throw new UsageException(
            "'read-from: replica' needs a workload whose reads a replica may answer, such as"
                + " cache, register, or one of your own with 'read-only: yes'");
      }
      if (scenario.replication().readsFromReplicas()
          && scenario.expect().staleReads().nanos() != Long.MAX_VALUE
          && workloads.all().stream().noneMatch(Workload::judgesStaleness)) {
        throw new UsageException(
            "'stale-reads' needs the register workload: the others cannot tell how old a value is");
      }
    }
  }

  /**
   * Runs, and returns the folder. An error or an interrupt is recorded there.
   *
   * @param destination asked for only once the scenario has been accepted
   * @throws UsageException if the run is refused, which leaves nothing behind
   * @throws RunException if the folder cannot be written
   */
  public Path run(Scenario scenario, Supplier<RunFolder> destination) {
    validate(scenario);
    RunFolder folder = destination.get();
    RunClock clock = new RunClock();
    KeyPrefix prefix = KeyPrefix.unique(scenario.keyPrefix());
    int shard = options.shard() == null ? 1 : options.shard().number();
    try (Workloads workloads = new Workloads(scenario, shard, prefix, folder, clock);
        RunWriter writer =
            folder.begin(
                PlanFacts.of(scenario, options, workloads.mix().operations(), folder),
                scenario.resolvedYaml(),
                prefix)) {
      folder.createHistoryFolders(scenario.workloads().size());
      Run run = new Run(this, scenario, workloads, prefix, clock, folder, writer);
      Fact.End end = attempt(run, scenario);
      // First, since this may be what frees a full disk.
      folder.removeHistories();
      writer.write(end);
    } catch (RefusedOnTarget refused) {
      folder.discard();
      throw refused.reason;
    } catch (IOException e) {
      throw RunFolder.unwritable(folder.path(), e);
    } catch (UncheckedIOException e) {
      throw RunFolder.unwritable(folder.path(), Objects.requireNonNull(e.getCause()));
    }
    return folder.path();
  }

  private Fact.End attempt(Run run, Scenario scenario) {
    if (scenario.target().ours()) {
      progress.step("Starting " + scenario.target().label());
    }
    try (Target target =
        scenario.faults().start(scenario.target().withRoomFor(scenario.load().connections()))) {
      run.on(target);
      return run.wasCutShort() ? Fact.End.interrupted() : Fact.End.completed();
    } catch (UsageException e) {
      throw new RefusedOnTarget(e);
    } catch (RunException e) {
      return interrupt.isRequested()
          ? Fact.End.interrupted()
          : Fact.End.error(String.valueOf(e.getMessage()));
    } catch (UncheckedIOException e) {
      return Fact.End.error(
          "A file cannot be written or read: "
              + Objects.requireNonNullElse(e.getCause(), e).getMessage());
    } catch (InterruptedException e) {
      return Fact.End.interrupted();
    } catch (RuntimeException | OutOfMemoryError e) {
      return Fact.End.error(describeBug(e));
    }
  }

  /** One line for an exception that nobody foresaw. */
  public static String describeBug(Throwable bug) {
    if (bug instanceof OutOfMemoryError) {
      return "Redquake ran out of memory; give it more, as in REDQUAKE_JAVA_OPTS=-Xmx8g";
    }
    StackTraceElement[] trace = bug.getStackTrace();
    return "Internal error: " + bug + (trace.length == 0 ? "" : " in " + trace[0]);
  }

  /** Tells a refusal of this run, whose files must go, from a refusal of its folder. */
  private static final class RefusedOnTarget extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final UsageException reason;

    RefusedOnTarget(UsageException reason) {
      this.reason = reason;
    }
  }
}
