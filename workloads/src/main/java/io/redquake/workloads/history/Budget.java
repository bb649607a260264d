package io.redquake.workloads.history;

import io.redquake.workloads.settings.Units;
import java.time.Duration;

/** The time and memory that one check may take. */
public final class Budget {
  /** Ends a check that cannot go on within its budget. */
  public static final class Exceeded extends RuntimeException {
    private static final long serialVersionUID = 1;

    Exceeded(String message) {
      super(message, null, false, false);
    }
  }

  private final Duration time;
  private final long deadlineNanos;
  private final long memoryBytes;

  /** Starts the clock, and allows half of the heap. */
  public Budget(Duration time) {
    this(time, Runtime.getRuntime().maxMemory() / 2);
  }

  public Budget(Duration time, long memoryBytes) {
    this.time = time;
    this.deadlineNanos = System.nanoTime() + time.toNanos();
    this.memoryBytes = memoryBytes;
  }

  public void check() {
    if (System.nanoTime() - deadlineNanos >= 0) {
      throw new Exceeded("it ran out of its budget of " + Units.print(time));
    }
  }

  long memoryBytes() {
    return memoryBytes;
  }
}
