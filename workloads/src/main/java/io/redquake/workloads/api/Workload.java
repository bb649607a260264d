package io.redquake.workloads.api;

import java.util.List;

/**
 * One kind of traffic and the checks on its replies. A run calls {@link #prepare}, makes actors,
 * tries each operation once, runs the load, and then calls {@link #readFinalState}, {@link #check}
 * and {@link #cleanUp}.
 */
public interface Workload extends AutoCloseable {
  List<OperationType> operations();

  /**
   * Why this workload needs {@code --allow-disruption} on somebody's server; empty if it is safe.
   */
  default List<String> disruptions(Session session) {
    return List.of();
  }

  /** About how much of the server's memory the data takes, however long the run is. */
  default long estimatedBytes() {
    return 0;
  }

  /** About how much its operations add to that, if they leave more behind the more there are. */
  default long estimatedGrowthBytes(Session session, Demand demand) {
    return 0;
  }

  /** Whether it can hold every read from a replica against {@code expect.stale-reads}. */
  default boolean judgesStaleness() {
    return false;
  }

  /** Loads scripts and data. */
  void prepare(Session session);

  /**
   * Makes the actor of one connection. It lives as long as the run, through reconnections, and all
   * actors with the same {@code thread} are called by one thread at a time.
   *
   * @param thread from 0 to {@link WorkloadContext#threads()}, exclusive
   * @param connection from 0 to {@link WorkloadContext#connections()}, exclusive
   */
  Actor newActor(int thread, int connection);

  /** Reads what the checks need, after every actor has stopped. Left out if the server is gone. */
  default void readFinalState(Session session) {}

  /** Judges the run. Also called without final reads; a check that needs them is then unknown. */
  List<CheckResult> check(CheckContext context);

  /** What else is worth reporting of the measured phase, such as a hit ratio. */
  default List<Figure> figures() {
    return List.of();
  }

  /** Removes what is not a key under the run's prefix, such as a function library. */
  default void cleanUp(Session session) {}

  @Override
  default void close() {}
}
