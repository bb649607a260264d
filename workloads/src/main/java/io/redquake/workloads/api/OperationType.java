package io.redquake.workloads.api;

/**
 * Something that a user waits for, with a latency distribution of its own.
 *
 * @param weight its part of the workload's operations, relative to the others; above 0
 * @param exclusive whether it watches or blocks, and so has its connection to itself
 * @param staleRead whether it only reads, and its check can judge an answer from a replica
 */
public record OperationType(String name, double weight, boolean exclusive, boolean staleRead) {
  public OperationType(String name, double weight, boolean exclusive) {
    this(name, weight, exclusive, false);
  }

  /** A read that goes to a replica if the scenario says so, and that no WAIT follows. */
  public static OperationType staleRead(String name, double weight) {
    return new OperationType(name, weight, false, true);
  }

  public static OperationType pipelined(String name, double weight) {
    return new OperationType(name, weight, false);
  }

  public static OperationType exclusive(String name, double weight) {
    return new OperationType(name, weight, true);
  }
}
