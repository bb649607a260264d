package io.redquake.server.dispatch;

/**
 * Times a pipeline with one reading of the clock a command: the end of one is the start of the
 * next, and the time of day is derived from it.
 */
final class Clock {
  private long baseNanos;
  private long baseMillis;
  private long nanos;

  Clock() {
    synchronize();
  }

  /** Follows the system's time of day, which may have been set. */
  void synchronize() {
    long systemMillis = System.currentTimeMillis();
    tick();
    // Moving only when behind brings the base ever closer to the start of a millisecond.
    if (millis() < systemMillis || millis() > systemMillis + 1) {
      baseMillis = systemMillis;
      baseNanos = nanos;
    }
  }

  long tick() {
    nanos = System.nanoTime();
    return nanos;
  }

  /** As of the last tick. */
  long nanos() {
    return nanos;
  }

  /** As of the last tick. */
  long millis() {
    return baseMillis + (nanos - baseNanos) / 1_000_000;
  }
}
