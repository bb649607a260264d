package io.redquake.harness.run;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.RunClock;
import io.redquake.harness.driver.ClusterLimits;
import io.redquake.harness.driver.Driver;
import io.redquake.harness.driver.Nodes;
import io.redquake.harness.fault.FaultRun;
import io.redquake.harness.load.Destination;
import io.redquake.harness.load.LoadEngine;
import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.load.Phases;
import io.redquake.harness.load.RoutedDestination;
import io.redquake.harness.scenario.Scenario;
import io.redquake.harness.target.Target;
import io.redquake.harness.topology.Commands;
import io.redquake.harness.topology.Router;
import io.redquake.harness.topology.Seeds;
import io.redquake.protocol.resp.RespException;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.store.RunWriter;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.UsageException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The phases of one run on a target that is up: prepare, load, verify, clean up. */
final class Run {
  /** How long the checks may go on after an interrupt. */
  private static final Duration CHECK_GRACE = Duration.ofSeconds(10);

  private final RunOptions options;
  private final Progress progress;
  private final Interrupt interrupt;
  private final Scenario scenario;
  private final Workloads workloads;
  private final KeyPrefix prefix;
  private final RunClock clock;
  private final RunFolder folder;
  private final RunWriter writer;
  private final Restarts restarts;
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
    restarts = new Restarts(clock);
  }

  boolean wasCutShort() {
    return cutShort || interrupt.isRequested();
  }

  void on(Target target) throws InterruptedException {
    boolean ours = scenario.target().ours();
    Access access = new Access(target, scenario.load().timeout(), interrupt);
    refuseWhatCannotRun(access);
    access.profile().facts().forEach(writer::write);
    target
        .pid()
        .ifPresent(pid -> progress.step("The server is at " + target.endpoint() + ", pid " + pid));
    Map<Endpoint, List<String>> evictionCounts = access.evictionCounts(restarts);
    try {
      LoadEngine engine = prepare(access);
      try (FaultRun faults =
          scenario
              .faults()
              .forGenerator(plan().shard().number())
              .prepare(access.target(), prefix.text(), clock, writer::write)) {
        faults.journalIn(folder.path());
        LoadPhase phase = new LoadPhase(access, faults, restarts, clock, writer, progress);
        Optional<RuntimeException> failure = load(engine, access, faults, phase);
        // What was seen before the load broke off is checked too: a violation outranks an error.
        Phases phases = phase.phases();
        cutShort = phases == null;
        if (phases != null) {
          interrupt.await(() -> verify(access, evictionCounts, faults, phases), CHECK_GRACE);
        }
        if (failure.isPresent()) {
          throw failure.get();
        }
      }
    } finally {
      if (!ours) {
        cleanUp(access);
      }
    }
  }

  private void refuseWhatCannotRun(Access access) {
    Descriptors.requireEnough(scenario, access.layout());
    if (!scenario.driver().reusesConnections()
        && (!scenario.load().closedLoop()
            || !(access.target().seeds() instanceof Seeds.Standalone))) {
      throw new UsageException("'reuse-connections: no' needs a single server and no rate");
    }
    if (scenario.replication().readsFromReplicas()
        && access.layout().nodes().equals(access.layout().primaries())) {
      throw new UsageException("'read-from: replica' needs a target with replicas");
    }
    if (access.isCluster() && scenario.replication().acknowledgement() != null) {
      ClusterLimits.check(scenario.driver(), "'load.wait'", Commands.Role.WAIT);
    }
    if (!scenario.target().ours() && !options.allowDisruption()) {
      try (Session session = access.open()) {
        Safety.refuseDisruption(workloads, prefix, plan(), access, session);
      }
    }
  }

  private LoadEngine prepare(Access access) {
    progress.step("Loading data");
    try (Session session = access.open()) {
      interrupt.onRequest(session::close);
      workloads.all().forEach(workload -> workload.prepare(session));
      LoadEngine engine = new LoadEngine(plan(), workloads.mix(), workloads.loadSeed(), clock);
      engine.tryEachOperation(
          session,
          access.isCluster(),
          (operation, request) -> ClusterLimits.check(scenario.driver(), operation, request));
      if (scenario.replication().readsFromReplicas()) {
        access.awaitReplicas();
      }
      return engine;
    } catch (RespException e) {
      throw new RunException("The server's reply makes no sense: " + e.getMessage(), e);
    }
  }

  /** Returns what broke the load off, if anything did. */
  private Optional<RuntimeException> load(
      LoadEngine engine, Access access, FaultRun faults, LoadPhase phase)
      throws InterruptedException {
    Nodes nodes =
        new Nodes(access.layout().primaries().getFirst(), access.target().seeds(), faults::route);
    try (Driver.Clients clients = scenario.driver().start(nodes, plan(), writer::write);
        phase;
        Destination destination = destination(nodes, access)) {
      interrupt.onRequest(phase::endEarly);
      engine.run(
          destination,
          clients::open,
          startNanos(),
          () -> interrupt.isRequested() || faults.failure().isPresent(),
          phase);
    } catch (RuntimeException e) {
      return Optional.of(e);
    }
    return faults.failure().map(RunException::new);
  }

  private Destination destination(Nodes nodes, Access access) {
    if (nodes.seeds() instanceof Seeds.Standalone || scenario.driver().routesItself()) {
      return Destination.of(
          nodes.route().apply(nodes.primary()), scenario.driver().reusesConnections());
    }
    return new RoutedDestination(
        new Router(nodes.seeds(), access.layout(), nodes.route()),
        scenario.replication().readsFromReplicas(),
        writer::write);
  }

  private void verify(
      Access access, Map<Endpoint, List<String>> evictionCounts, FaultRun faults, Phases phases) {
    progress.step("Checking");
    boolean evictedNothing = false;
    try {
      access.awaitServing();
      try (Session session = access.open()) {
        workloads.all().forEach(workload -> workload.readFinalState(session));
      }
      evictedNothing =
          evictionCounts.equals(access.evictionCounts(restarts)) && !evictionCounts.isEmpty();
    } catch (RunException | RespException e) {
      writer.write(new Fact.Doubt("The final state could not be read. " + e.getMessage()));
    }
    List<CheckContext.Outage> outages = outages(faults, phases);
    CheckContext context =
        new CheckContext(
            outages,
            scenario.expect().lostWrites().nanos(),
            faults.mayHaveEvicted() || (access.profile().canEvict() && !evictedNothing),
            access.profile().durabilityText(),
            scenario.expect().checkBudget(),
            scenario.expect().staleReads().nanos(),
            scenario.faults().size() == 0
                && outages.isEmpty()
                && scenario.replication().acknowledgement() == null,
            faults.moves());
    workloads.check(context, phases, writer::write);
  }

  private List<CheckContext.Outage> outages(FaultRun faults, Phases phases) {
    List<CheckContext.Outage> outages = new ArrayList<>(faults.outages());
    for (CheckContext.Outage restart : restarts.notAmong(outages)) {
      outages.add(restart);
      writer.write(
          new Fact.Note(
              "Between %d ms and %d ms the server was restarted or replaced, which no fault asked for."
                  .formatted(
                      phases.millisIntoMeasure(restart.startNanos()),
                      phases.millisIntoMeasure(restart.endNanos()))));
    }
    return outages;
  }

  private void cleanUp(Access access) {
    progress.step("Removing the run's keys");
    try {
      access.awaitServing();
      Cleanup.remove(workloads, prefix, access);
    } catch (RunException | RespException e) {
      writer.write(
          new Fact.Note(
              "The run's keys, which begin with %s, are still on the server; `redquake cleanup` removes them. %s"
                  .formatted(prefix.text(), e.getMessage())));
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
}
