package io.redquake.harness.load;

/** Decides when one thread's connections begin operations. */
interface Pacing {
  /** Before the load begins, nothing is sent. */
  Pacing IDLE = new Pacing() {};

  /** The connection may have room. Its caller sends what this begins. */
  default void offer(Connection connection) {}

  /** Begins what is due, and returns when more will be, if a place is free for it. */
  default long dispatch() {
    return Schedule.NEVER;
  }

  /** Gives up an operation that has waited for this connection since {@code cutoffNanos}. */
  default void expire(Connection connection, long cutoffNanos, long nowNanos) {}

  /** A connection has been down for a whole timeout, or is at the run's end. */
  default void unreachable(long sinceNanos, long nowNanos, String reason) {}

  /** Whether no operation is left to begin, once the load has ended. */
  default boolean isDrained() {
    return true;
  }

  /** Counts all that is still waiting for any connection as unsent. */
  default void giveUp(long nowNanos) {}
}
