package io.redquake.harness.load;

import com.sun.management.OperatingSystemMXBean;
import io.redquake.harness.transport.Transport;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Timetable;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a mix of operations against one endpoint, once: trial, warm-up, measured phase, drain. */
public final class LoadEngine {
  /** Lets every thread and the observer get ready after the times are fixed. */
  private static final long HEAD_START_NANOS = 100_000_000;

  /** One thread's share of the run. */
  private record Share(
      int thread, List<Actor[]> actors, Recorder recorder, long mixSeed, long scheduleSeed) {}

  private final LoadPlan plan;
  private final Mix mix;
  private final LongSupplier clock;
  private final List<Share> shares = new ArrayList<>();
  private final OperatingSystemMXBean system =
      (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();

  /** Makes the actors and reserves the memory for measuring. */
  public LoadEngine(LoadPlan plan, Mix mix, long seed, LongSupplier clock) {
    this.plan = plan;
    this.mix = mix;
    this.clock = clock;
    SplittableRandom seeds = new SplittableRandom(seed);
    for (int thread = 0; thread < plan.threads(); thread++) {
      List<Actor[]> actors = new ArrayList<>();
      for (int connection = thread; connection < plan.connections(); connection += plan.threads()) {
        actors.add(mix.newActors(thread, connection));
      }
      Recorder recorder = new Recorder(plan, mix.kinds().size(), clock, BusyTime::nanos);
      shares.add(new Share(thread, actors, recorder, seeds.nextLong(), seeds.nextLong()));
    }
  }

  /** Tries each operation once, and throws a {@code RunException} if one fails. */
  public void tryEachOperation(
      Session session, boolean onCluster, BiConsumer<String, RespWriter> clusterLimits) {
    Trial.run(mix, shares.getFirst().actors().getFirst(), session, onCluster, clusterLimits, clock);
  }

  /**
   * Runs the load to its end. When this returns or throws, no actor is running any more.
   *
   * @param transports called once on each load thread
   * @param notBeforeNanos the earliest start of the warm-up
   * @param interrupted ends the load early, with a short drain
   */
  public void run(
      Destination destination,
      Supplier<Transport> transports,
      long notBeforeNanos,
      BooleanSupplier interrupted,
      LoadObserver observer)
      throws InterruptedException {
    LoadControl control = new LoadControl(plan.threads(), interrupted);
    List<Thread> threads = new ArrayList<>();
    for (Share share : shares) {
      threads.add(
          Thread.ofPlatform()
              .name("redquake-load-" + share.thread())
              .daemon()
              .start(() -> runShare(share, control, destination, transports)));
    }
    try {
      if (control.awaitConnected()) {
        // Moves all that lasts out of the young generation, which keeps later collections short.
        System.gc();
        long startNanos = Math.max(notBeforeNanos, clock.getAsLong() + HEAD_START_NANOS);
        collect(Phases.startingAt(startNanos, plan), control, observer);
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      control.fail(e);
    }
    for (Thread thread : threads) {
      thread.join();
    }
    control.rethrowFailure();
  }

  private void collect(Phases phases, LoadControl control, LoadObserver observer)
      throws InterruptedException {
    List<IntervalCollector.Source> sources =
        shares.stream()
            .map(share -> new IntervalCollector.Source(share.recorder(), dueTimes(share)))
            .toList();
    IntervalCollector collector =
        new IntervalCollector(sources, plan, mix.kinds().size(), phases, system::getProcessCpuTime);
    control.begin(phases);
    observer.starting(phases);
    while (!collector.isFinished()) {
      try {
        collector.collectNext(observer);
      } catch (RuntimeException e) {
        // Goes on collecting, since the load threads wait for their tallies to come back.
        control.fail(e);
      }
    }
  }

  private void runShare(
      Share share, LoadControl control, Destination destination, Supplier<Transport> transports) {
    try (Transport transport = transports.get()) {
      try {
        LoadThread thread =
            new LoadThread(control, plan, destination, transport, share.recorder(), share.actors());
        thread.run(phases -> pacing(share, phases, thread));
      } finally {
        share.recorder().finish();
      }
    } catch (RuntimeException | Error e) {
      control.fail(e);
    }
  }

  private Pacing pacing(Share share, Phases phases, LoadThread thread) {
    if (mix.members().getFirst().workload() instanceof Timetable.Follower workload) {
      return new TimetableLoop(
          workload, mix, share.recorder(), cursor(workload, share), phases, thread.connections());
    }
    Schedule schedule = schedule(share);
    return schedule == null
        ? new ClosedLoop(mix, share.recorder(), share.mixSeed())
        : new OpenLoop(
            mix, share.recorder(), schedule, share.mixSeed(), phases, plan.timeout().toNanos());
  }

  private @Nullable LongSupplier dueTimes(Share share) {
    return mix.members().getFirst().workload() instanceof Timetable.Follower workload
        ? cursor(workload, share)
        : schedule(share);
  }

  private TimetableCursor cursor(Timetable.Follower workload, Share share) {
    return new TimetableCursor(
        workload.timetable(), plan, share.thread(), shares.getFirst().scheduleSeed());
  }

  private @Nullable Schedule schedule(Share share) {
    return plan.closedLoop() ? null : new Schedule(plan, share.thread(), share.scheduleSeed());
  }
}
