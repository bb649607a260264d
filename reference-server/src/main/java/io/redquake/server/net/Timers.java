package io.redquake.server.net;

import java.util.Comparator;
import java.util.TreeSet;

/** Tasks for the command thread at a later time. Use it from that thread only. */
public final class Timers {
  /** A task that has yet to run. */
  public final class Timer {
    private final long dueNanos;
    private final long sequence = nextSequence++;
    private final Runnable task;

    private Timer(long dueNanos, Runnable task) {
      this.dueNanos = dueNanos;
      this.task = task;
    }

    public void cancel() {
      pending.remove(this);
    }
  }

  private static final long MAX_DELAY_MILLIS = Long.MAX_VALUE / 2_000_000;

  private final long originNanos = System.nanoTime();
  private final TreeSet<Timer> pending =
      new TreeSet<>(
          Comparator.<Timer>comparingLong(timer -> timer.dueNanos)
              .thenComparingLong(timer -> timer.sequence));
  private long nextSequence;

  public Timer schedule(long delayMillis, Runnable task) {
    Timer timer = new Timer(now() + Math.min(delayMillis, MAX_DELAY_MILLIS) * 1_000_000, task);
    pending.add(timer);
    return timer;
  }

  /** Runs what is due, and returns the milliseconds until the next task, at least one. */
  long runDue() {
    long now = now();
    while (!pending.isEmpty() && pending.first().dueNanos <= now) {
      pending.removeFirst().task.run();
    }
    return pending.isEmpty() ? 1_000 : Math.ceilDiv(pending.first().dueNanos - now, 1_000_000);
  }

  private long now() {
    return System.nanoTime() - originNanos;
  }
}
