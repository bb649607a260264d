package io.redquake.harness.fault;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.fault.Timetable.Slot;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A {@link FaultPlan} being carried out, on a thread for each entry of the scenario's list. */
public final class FaultRun implements AutoCloseable {
  private static final String JOURNAL = "changed-settings.txt";

  private final List<List<Slot>> lanes;
  private final Stage stage;
  private final List<CompletableFuture<Void>> running = new ArrayList<>();

  FaultRun(List<List<Slot>> lanes, Stage stage) {
    this.lanes = lanes;
    this.stage = stage;
  }

  /** What the load must connect to: the proxy if a network fault needs it, or else the server. */
  public Endpoint endpoint() {
    return stage.route.endpoint();
  }

  /** Keeps a file in the run's directory for as long as a server's setting is changed. */
  public void journalIn(Path runDirectory) {
    stage.settings.keepJournal(runDirectory.resolve(JOURNAL));
  }

  /** After a run that was killed: puts back the settings that it left changed, and says which. */
  public static List<String> putBackSettings(Path runDirectory, Session session) {
    try {
      return ChangedSettings.putBackFrom(runDirectory.resolve(JOURNAL), session);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What the load must dial in order to reach a node. */
  public Endpoint route(Endpoint node) {
    return node.equals(stage.target.endpoint()) ? endpoint() : node;
  }

  /** Sets the faults going. {@code originNanos} is time 0 on the run's clock, and may lie ahead. */
  public synchronized void start(long originNanos) {
    stage.originNanos = originNanos;
    for (List<Slot> lane : lanes) {
      running.add(
          CompletableFuture.runAsync(
              () -> runLane(lane), Thread.ofPlatform().daemon().name("redquake-fault")::start));
    }
  }

  /**
   * Starts no more faults and heals those under way. Returns when the server answers again or is
   * known not to, even if this thread is interrupted. It may be called more than once.
   */
  public void stop() {
    stage.stop();
    try {
      awaitEnd();
    } finally {
      stage.agents.values().removeIf(FaultRun::revoke);
    }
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
    return stage.outages.stream()
        .sorted(Comparator.comparingLong(CheckContext.Outage::startNanos))
        .toList();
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
      stage.route.close();
    }
  }

  private static boolean revoke(BladeAgent agent) {
    // An interrupt would keep the request from being sent.
    boolean interrupted = Thread.interrupted();
    agent.close();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return true;
  }

  private void runLane(List<Slot> lane) {
    Map<Integer, Integer> earlier = new HashMap<>();
    for (Slot slot : lane) {
      if (!stage.waitUntil(stage.originNanos + slot.at().toNanos())) {
        return;
      }
      int repeat = earlier.merge(slot.entry().number(), 1, Integer::sum) - 1;
      new Episode(stage, slot.entry(), repeat).play();
    }
  }
}
