package io.redquake.harness.run;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.RunClock;
import io.redquake.harness.fault.FaultRun;
import io.redquake.harness.load.BusyTime;
import io.redquake.harness.load.LoadObserver;
import io.redquake.harness.load.Phases;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Interval;
import io.redquake.reports.facts.ServerSample;
import io.redquake.reports.store.RunWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** What goes on beside the load: faults, server samples, the run directory and progress. */
final class LoadPhase implements LoadObserver, AutoCloseable {
  private final Access access;
  private final FaultRun faults;
  private final Restarts restarts;
  private final RunClock clock;
  private final RunWriter writer;
  private final Progress progress;
  private final CompletableFuture<Void> over = new CompletableFuture<>();
  private @Nullable Phases phases;
  private final List<ServerMonitor> monitors = new ArrayList<>();
  private long proxyReadNanos;
  private long proxyBusyNanos;

  LoadPhase(
      Access access,
      FaultRun faults,
      Restarts restarts,
      RunClock clock,
      RunWriter writer,
      Progress progress) {
    this.access = access;
    this.faults = faults;
    this.restarts = restarts;
    this.clock = clock;
    this.writer = writer;
    this.progress = progress;
  }

  @Override
  public void starting(Phases times) {
    phases = times;
    var _ = proxyBusyShare();
    writer.write(new Fact.Measuring(clock.epochMillisAt(times.measureStartNanos())));
    faults.start(times.measureStartNanos());
    // Faults heal when the load ends, so that the drain meets a sound server.
    var _ =
        over.completeOnTimeout(null, times.endNanos() - clock.getAsLong(), TimeUnit.NANOSECONDS)
            .thenRunAsync(faults::stop, Thread.ofPlatform().daemon()::start);
    monitorEveryNode(() -> times.millisIntoMeasure(clock.getAsLong()));
    progress.step(times.warmupStartNanos() < times.measureStartNanos() ? "Warming up" : "Running");
  }

  @Override
  public double proxyBusyShare() {
    long busyBeforeNanos = proxyBusyNanos;
    long readBeforeNanos = proxyReadNanos;
    proxyBusyNanos = faults.readOnProxyThread(BusyTime::nanos);
    proxyReadNanos = clock.getAsLong();
    return (double) (proxyBusyNanos - busyBeforeNanos)
        / Math.max(1, proxyReadNanos - readBeforeNanos);
  }

  @Override
  public void warmingUp(
      Interval interval,
      List<Histogram> latency,
      List<Histogram> service,
      @Nullable Histogram lag) {
    writer.rehearse(interval, latency, service, lag);
  }

  @Override
  public void measured(
      Interval interval,
      List<Histogram> latency,
      List<Histogram> service,
      @Nullable Histogram lag) {
    writer.write(interval, latency, service, lag);
    if (phases != null) {
      progress.measured(
          interval, phases.millisIntoMeasure(phases.endNanos()), latency, faults.active());
    }
  }

  void endEarly() {
    over.complete(null);
  }

  /** Null if the load never began. */
  @Nullable Phases phases() {
    return phases;
  }

  @Override
  public void close() {
    endEarly();
    faults.stop();
    monitors.forEach(ServerMonitor::close);
  }

  private void monitorEveryNode(LongSupplier nowMillis) {
    List<Endpoint> nodes = access.layout().nodes();
    SampleSum sum = new SampleSum(nodes.size(), ServerMonitor.PERIOD_MILLIS, writer::write);
    if (nodes.size() > 1) {
      writer.write(
          new Fact.Note("Server figures are those of all " + nodes.size() + " nodes together."));
    }
    Set<Fact> notes = ConcurrentHashMap.newKeySet();
    for (Endpoint node : nodes) {
      int index = monitors.size();
      Consumer<Fact> facts =
          fact -> {
            if (fact instanceof ServerSample sample && nodes.size() > 1) {
              sum.add(index, sample);
            } else if (!(fact instanceof Fact.Note) || notes.add(fact)) {
              writer.write(fact);
            }
          };
      monitors.add(
          new ServerMonitor(
              node, !access.profile().info().fields().isEmpty(), restarts, nowMillis, facts));
    }
  }
}
