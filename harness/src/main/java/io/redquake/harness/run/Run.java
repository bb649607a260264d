package io.redquake.harness.run;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.RunClock;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.driver.Driver;
import io.redquake.harness.driver.Nodes;
import io.redquake.harness.fault.FaultRun;
import io.redquake.harness.load.LoadEngine;
import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.load.Phases;
import io.redquake.harness.scenario.Scenario;
import io.redquake.harness.target.Info;
import io.redquake.harness.target.Target;
import io.redquake.harness.topology.Seeds;
import io.redquake.protocol.resp.RespException;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.store.RunWriter;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

/** The phases of one run on a target that is up: prepare, load, verify, clean up. */
final class Run {
  /** For a reply outside the load, which may be to a big preload or a big final read. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private static final Duration LEAST_CONTACT_LIMIT = Duration.ofSeconds(5);

  private final RunOptions options;
  private final Progress progress;
  private final Interrupt interrupt;
  private final Scenario scenario;
  private final Workloads workloads;
  private final KeyPrefix prefix;
  private final RunClock clock;
  private final RunFolder folder;
  private final RunWriter writer;
  private boolean cutShort;

  Run(
      Runner runner,
      Scenario scenario,
      Workloads workloads,
      KeyPrefix prefix,
      RunClock clock,
      RunFolder folder,
      RunWriter writer) {
    this.options = runner.options();
    this.progress = runner.progress();
    this.interrupt = runner.interrupt();
    this.scenario = scenario;
    this.workloads = workloads;
    this.prefix = prefix;
    this.clock = clock;
    this.folder = folder;
    this.writer = writer;
  }

  boolean wasCutShort() {
    return cutShort || interrupt.isRequested();
  }

  void on(Target target) throws InterruptedException {
    Endpoint endpoint = target.endpoint();
    boolean ours = scenario.target().ours();
    ServerProfile profile;
    try (Session session = SocketSession.open(endpoint, contactLimit())) {
      interrupt.onRequest(session::close);
      profile = ServerProfile.read(session, target.settings());
      if (!ours && !options.allowDisruption()) {
        Safety.refuseDisruption(workloads, prefix, profile, session);
      }
    }
    profile.facts().forEach(writer::write);
    target.pid().ifPresent(pid -> progress.step("The server is at " + endpoint + ", pid " + pid));
    try {
      LoadEngine engine = prepare(endpoint);
      try (FaultRun faults =
          scenario.faults().prepare(target, prefix.text(), clock, writer::write)) {
        faults.journalIn(folder.path());
        loadAndVerify(engine, endpoint, profile, faults);
      }
    } finally {
      if (!ours) {
        cleanUp(endpoint);
      }
    }
  }

  private LoadEngine prepare(Endpoint endpoint) {
    progress.step("Loading data");
    try (Session session = SocketSession.open(endpoint, patience())) {
      interrupt.onRequest(session::close);
      workloads.all().forEach(workload -> workload.prepare(session));
      LoadEngine engine = new LoadEngine(plan(), workloads.mix(), workloads.loadSeed(), clock);
      engine.tryEachOperation(session);
      return engine;
    } catch (RespException e) {
      throw new RunException("The server's reply makes no sense: " + e.getMessage(), e);
    }
  }

  /** What was seen before the load broke off is checked too: a violation outranks an error. */
  private void loadAndVerify(
      LoadEngine engine, Endpoint endpoint, ServerProfile profile, FaultRun faults)
      throws InterruptedException {
    LoadPhase phase = new LoadPhase(endpoint, profile, faults, clock, writer, progress);
    Nodes nodes = new Nodes(endpoint, new Seeds.Standalone(endpoint), _ -> faults.endpoint());
    RunException failure = null;
    try (Driver.Clients clients = scenario.driver().start(nodes, plan(), writer::write);
        phase) {
      interrupt.onRequest(phase::endEarly);
      engine.run(
          faults.endpoint(),
          clients::open,
          startNanos(),
          () -> interrupt.isRequested() || faults.failure().isPresent(),
          phase);
    } catch (RunException e) {
      failure = e;
    }
    Phases phases = phase.phases();
    cutShort = phases == null;
    if (phases != null) {
      verify(endpoint, profile, faults, phases);
    }
    if (failure != null) {
      throw failure;
    }
    if (faults.failure().isPresent()) {
      throw new RunException(faults.failure().get());
    }
  }

  private void verify(Endpoint endpoint, ServerProfile profile, FaultRun faults, Phases phases) {
    progress.step("Checking");
    boolean evictedNothing = false;
    try (Session session = reconnect(endpoint)) {
      workloads.all().forEach(workload -> workload.readFinalState(session));
      evictedNothing = hasEvictedNothing(profile.info(), Info.of(session, "default"));
    } catch (RunException | RespException e) {
      writer.write(new Fact.Doubt("The final state could not be read. " + e.getMessage()));
    }
    CheckContext context =
        new CheckContext(
            faults.outages(),
            scenario.expect().lostWrites().windowNanos(),
            faults.mayHaveEvicted() || (profile.canEvict() && !evictedNothing),
            profile.durabilityText(),
            scenario.expect().checkBudget());
    workloads.check(context, phases, writer::write);
  }

  /** A restart resets the count, so only one unbroken process can vouch for the whole run. */
  private static boolean hasEvictedNothing(Info before, Info after) {
    return before.number("evicted_keys") >= 0
        && before.number("evicted_keys") == after.number("evicted_keys")
        && before.text("run_id").equals(after.text("run_id"));
  }

  private void cleanUp(Endpoint endpoint) {
    progress.step("Removing the run's keys");
    try (Session session = reconnect(endpoint)) {
      Cleanup.remove(workloads, prefix, session);
    } catch (RunException | RespException e) {
      writer.write(
          new Fact.Note(
              "The run's keys, which begin with %s, are still on the server; `redquake cleanup` removes them. %s"
                  .formatted(prefix.text(), e.getMessage())));
    }
  }

  /** Gives a server that is restarting or loading a little time, and a stuck one no more. */
  private Session reconnect(Endpoint endpoint) {
    Duration limit = interrupt.isRequested() ? Duration.ofSeconds(2) : contactLimit();
    long deadlineNanos = clock.getAsLong() + limit.toNanos();
    while (true) {
      try (Session probe = SocketSession.open(endpoint, limit)) {
        ServerProfile.requireServing(probe);
        return SocketSession.open(endpoint, patience());
      } catch (RunException notYet) {
        if (clock.getAsLong() >= deadlineNanos) {
          throw notYet;
        }
        LockSupport.parkNanos(100_000_000);
      }
    }
  }

  private long startNanos() {
    Instant startAt = options.startAt();
    if (startAt == null) {
      return 0;
    }
    long startNanos = (startAt.toEpochMilli() - clock.epochMillisAt(0)) * 1_000_000;
    long lateMillis = (clock.getAsLong() - startNanos) / 1_000_000;
    if (lateMillis > 0) {
      writer.write(new Fact.Doubt("The run was ready " + lateMillis + " ms after --start-at."));
    }
    return startNanos;
  }

  private LoadPlan plan() {
    return scenario.load().as(Objects.requireNonNullElse(options.shard(), LoadPlan.WHOLE));
  }

  private Duration contactLimit() {
    return atLeastTheTimeout(LEAST_CONTACT_LIMIT);
  }

  private Duration patience() {
    return atLeastTheTimeout(PATIENCE);
  }

  private Duration atLeastTheTimeout(Duration limit) {
    Duration timeout = scenario.load().timeout();
    return timeout.compareTo(limit) > 0 ? timeout : limit;
  }
}
