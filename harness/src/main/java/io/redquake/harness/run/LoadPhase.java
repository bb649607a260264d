package io.redquake.harness.run;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.RunClock;
import io.redquake.harness.fault.FaultRun;
import io.redquake.harness.load.LoadObserver;
import io.redquake.harness.load.Phases;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Interval;
import io.redquake.reports.store.RunWriter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** What goes on beside the load: faults, server samples, the run directory and progress. */
final class LoadPhase implements LoadObserver, AutoCloseable {
  private final Endpoint server;
  private final ServerProfile profile;
  private final FaultRun faults;
  private final RunClock clock;
  private final RunWriter writer;
  private final Progress progress;
  private final CompletableFuture<Void> over = new CompletableFuture<>();
  private @Nullable Phases phases;
  private @Nullable ServerMonitor monitor;

  LoadPhase(
      Endpoint server,
      ServerProfile profile,
      FaultRun faults,
      RunClock clock,
      RunWriter writer,
      Progress progress) {
    this.server = server;
    this.profile = profile;
    this.faults = faults;
    this.clock = clock;
    this.writer = writer;
    this.progress = progress;
  }

  @Override
  public void starting(Phases times) {
    phases = times;
    writer.write(new Fact.Measuring(clock.epochMillisAt(times.measureStartNanos())));
    faults.start(times.measureStartNanos());
    // Faults heal when the load ends, so that the drain meets a sound server.
    var _ =
        over.completeOnTimeout(null, times.endNanos() - clock.getAsLong(), TimeUnit.NANOSECONDS)
            .thenRunAsync(faults::stop, Thread.ofPlatform().daemon()::start);
    monitor =
        new ServerMonitor(
            server, profile, () -> times.millisIntoMeasure(clock.getAsLong()), writer::write);
    progress.step(times.warmupStartNanos() < times.measureStartNanos() ? "Warming up" : "Running");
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
    if (monitor != null) {
      monitor.close();
    }
  }
}
