package io.redquake.workloads.kit;

import io.redquake.workloads.api.WorkloadContext;

/** Numbers from 1 that no two calls share, without contention between threads. */
public final class Sequence {
  /** Longs in a cache line, which no two threads should write to. */
  private static final int SPACING = 8;

  private final int threads;
  private final long[] counts;

  public Sequence(WorkloadContext context) {
    threads = context.threads();
    counts = new long[threads * SPACING];
  }

  public long next(Client client) {
    return counts[client.thread() * SPACING]++ * threads + client.thread() + 1;
  }
}
