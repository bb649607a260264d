package io.redquake.harness.fault;

import static java.util.stream.Collectors.joining;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.fault.Timetable.Slot;
import io.redquake.harness.target.Polling;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.text.Show;
import io.redquake.workloads.api.CheckContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** A {@link FaultPlan} being carried out, on a thread for each entry of the scenario's list. */
public final class FaultRun implements AutoCloseable {
  private static final String JOURNAL = "changed-settings.txt";
  private static final Duration WATCH_PERIOD = Duration.ofMillis(50);
  private static final Duration IDLE_WATCH_PERIOD = Duration.ofMillis(500);
  private static final Duration SETTLING_LIMIT = Duration.ofSeconds(30);

  private final List<List<Slot>> lanes;
  private final Stage stage;
  private final FailoverWatch failovers;
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private final AtomicBoolean stopping = new AtomicBoolean();
  private final List<CompletableFuture<Void>> running = new ArrayList<>();

  FaultRun(List<List<Slot>> lanes, Stage stage) {
    this.lanes = lanes;
    this.stage = stage;
    this.failovers = new FailoverWatch(stage, stage.nodes.layout());
  }

  /** What the load must connect to: the proxy if a network fault needs it, or else the server. */
  public Endpoint endpoint() {
    return route(stage.target.endpoint());
  }

  /** As {@link #endpoint}, for any node of the target. For any thread. */
  public Endpoint route(Endpoint node) {
    return stage.routes.to(node);
  }

  /** Zero if there is no proxy. */
  public long readOnProxyThread(LongSupplier reading) {
    return stage.routes.hasProxy() ? stage.routes.proxy().readOnItsThread(reading) : 0;
  }

  /** Keeps a file in the run's directory for as long as a server's setting is changed. */
  public void journalIn(Path runDirectory) {
    stage.settings.keepJournal(runDirectory.resolve(JOURNAL));
  }

  /** After a run that was killed: puts back the settings that it left changed, and says which. */
  public static List<String> putBackSettings(Path runDirectory, Endpoint target) {
    try {
      return ChangedSettings.putBackFrom(runDirectory.resolve(JOURNAL), target);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sets the faults going. {@code originNanos} is time 0 on the run's clock, and may lie ahead. */
  public synchronized void start(long originNanos) {
    stage.originNanos = originNanos;
    if (stage.nodes.areSeveral()) {
      Thread.ofPlatform()
          .daemon()
          .name("redquake-failovers")
          .start(() -> failovers.run(lanes.isEmpty() ? IDLE_WATCH_PERIOD : WATCH_PERIOD));
    }
    if (stage.routes.hasProxy()) {
      launch(() -> ProxyRehearsal.run(stage));
    }
    lanes.forEach(lane -> launch(() -> runLane(lane)));
  }

  /**
   * Starts no more faults and heals those under way. Returns when the server answers again or is
   * known not to, even if this thread is interrupted. It may be called more than once.
   */
  public void stop() {
    stage.stop();
    if (!stopping.getAndSet(true)) {
      // On a thread of its own, which no interrupt of the caller's can cut short.
      Thread.ofPlatform().daemon().name("redquake-healing").start(this::finish);
    }
    stopped.join();
  }

  /** Returns when every fault is over. */
  public void awaitEnd() {
    List<CompletableFuture<Void>> all;
    synchronized (this) {
      all = List.copyOf(running);
    }
    CompletableFuture.allOf(all.toArray(CompletableFuture<?>[]::new)).join();
  }

  /** The kinds of the faults that are under way. */
  public List<String> active() {
    return stage.active.stream().map(Episode::kind).toList();
  }

  /** When the server's process ended or was replaced, in order. Complete after {@link #stop}. */
  public List<CheckContext.Outage> outages() {
    return Stream.concat(stage.outages.stream(), failovers.outages().stream())
        .sorted(Comparator.comparingLong(CheckContext.Outage::startNanos))
        .toList();
  }

  /** When keys were being moved between nodes. Complete after {@link #stop}. */
  public List<CheckContext.Outage> moves() {
    return List.copyOf(stage.moves);
  }

  /** Whether a fault may have made the server evict keys. A restart hides that from INFO. */
  public boolean mayHaveEvicted() {
    return stage.mayHaveEvicted;
  }

  /** Why the run cannot be finished: a server that did not start again, with its log. */
  public Optional<String> failure() {
    return Optional.ofNullable(stage.failure);
  }

  /** Stops the faults, and then the proxy. */
  @Override
  public void close() {
    try {
      stop();
    } finally {
      stage.routes.close();
      stage.nodes.close();
    }
  }

  private void launch(Runnable work) {
    running.add(
        CompletableFuture.runAsync(
            work, Thread.ofPlatform().daemon().name("redquake-fault")::start));
  }

  private void finish() {
    try {
      awaitEnd();
      if (stage.nodes.areSeveral() && stage.anyBegun) {
        var _ =
            Polling.eventually(
                SETTLING_LIMIT, () -> stage.failure != null || stage.nodes.areSettled());
        failovers.look();
      }
    } catch (RuntimeException bug) {
      stopped.completeExceptionally(bug);
    } finally {
      stage.agents.values().forEach(BladeAgent::close);
      stopped.complete(null);
    }
  }

  private void runLane(List<Slot> lane) {
    Map<Integer, Integer> earlier = new HashMap<>();
    List<Slot> crowdedOut = new ArrayList<>();
    for (Slot slot : lane) {
      Duration now = Duration.ofNanos(stage.clock.getAsLong() - stage.originNanos);
      boolean isLate = !earlier.isEmpty() && now.compareTo(slot.at()) > 0;
      if (isLate && (stage.isStopping() || now.compareTo(slot.latest()) > 0)) {
        crowdedOut.add(slot);
      } else if (stage.waitUntil(stage.originNanos + slot.at().toNanos())) {
        int repeat = earlier.merge(slot.entry().number(), 1, Integer::sum) - 1;
        new Episode(stage, slot, repeat).play();
      }
    }
    if (!crowdedOut.isEmpty()) {
      stage.write(omission(crowdedOut, lane.size()));
    }
  }

  /** A run with fewer faults than the scenario counted out cannot pass. */
  private static Fact omission(List<Slot> slots, int planned) {
    String kinds =
        slots.stream().map(slot -> slot.entry().kind().name()).distinct().collect(joining(", "));
    String text =
        "%s of %s planned faults (%s) did not happen, since those before them took too long."
            .formatted(Show.count(slots.size()), Show.count(planned), kinds);
    return slots.getFirst().isCounted() ? new Fact.Doubt(text) : new Fact.Note(text);
  }
}
