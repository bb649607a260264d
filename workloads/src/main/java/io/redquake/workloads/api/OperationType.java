package io.redquake.workloads.api;

/**
 * Something that a user waits for, with a latency distribution of its own.
 *
 * @param weight its part of the workload's operations, relative to the others; above 0
 * @param exclusive whether it watches or blocks, and so has its connection to itself
 */
public record OperationType(String name, double weight, boolean exclusive) {
  public static OperationType pipelined(String name, double weight) {
    return new OperationType(name, weight, false);
  }

  public static OperationType exclusive(String name, double weight) {
    return new OperationType(name, weight, true);
  }
}
