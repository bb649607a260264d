package io.redquake.server.net;

import io.redquake.server.dispatch.Dispatcher;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;

/** The command thread's round: wait, run commands, run other work, log, send replies. */
public final class EventLoop {
  private final Network network;
  private final Dispatcher dispatcher;
  private final Timers timers = new Timers();
  private final Queue<Runnable> submitted = new ConcurrentLinkedQueue<>();
  private final List<BooleanSupplier> backgroundWork = new ArrayList<>();
  private volatile Runnable whileBusy = () -> {};
  private boolean stopping;

  public EventLoop(Network network, Dispatcher dispatcher) {
    this.network = network;
    this.dispatcher = dispatcher;
  }

  public Timers timers() {
    return timers;
  }

  /** Runs {@code task} on the command thread, between commands. Any thread may call it. */
  public void submit(Runnable task) {
    submitted.add(task);
    network.wakeUp();
  }

  /**
   * Calls {@code step} once in every round. It does a short piece of work and returns whether more
   * is ready, in which case the loop does not sleep.
   */
  public void addBackgroundWork(BooleanSupplier step) {
    backgroundWork.add(step);
  }

  /**
   * From inside a long script or load: answers the other clients once, without waiting. They are
   * refused as {@code Admission} says. No timer, submitted task or background work runs.
   */
  public void serveWhileBusy() {
    whileBusy.run();
    try {
      network.poll(0);
      network.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Has {@link #serveWhileBusy} run {@code task} from now on. Any thread may call it. */
  public void whileBusy(Runnable task) {
    whileBusy = task;
  }

  /** No more commands run, and the loop ends. */
  public void stop() {
    stopping = true;
    network.stopExecuting();
  }

  /** A long script or load that sees this should give up. */
  public boolean isStopping() {
    return stopping;
  }

  public void run() throws IOException {
    long timeoutMillis = 0;
    while (!stopping) {
      timeoutMillis = round(timeoutMillis);
    }
    network.flush();
  }

  /** Returns how long the next round may wait. The JVM compiles this long before the loop. */
  private long round(long timeoutMillis) throws IOException {
    network.poll(timeoutMillis);
    dispatcher.refreshTime();
    for (Runnable task = submitted.poll(); task != null; task = submitted.poll()) {
      task.run();
    }
    long nextMillis = stopping ? 0 : timers.runDue();
    for (int i = 0; i < backgroundWork.size() && !stopping; i++) {
      if (backgroundWork.get(i).getAsBoolean()) {
        nextMillis = 0;
      }
    }
    dispatcher.endUnit();
    network.flushBeforePoll();
    return nextMillis;
  }
}
