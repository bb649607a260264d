package io.redquake.harness.load;

import io.redquake.workloads.api.Operation;
import org.jspecify.annotations.Nullable;

/** A place in a connection's pipeline, reused for one operation after another. */
class InFlight extends Operation {
  int kind;
  int member;
  long dueNanos;

  /** When its first commands were written; service time counts from here. */
  long servedNanos;

  /** When its latest commands were written; the timeout counts from here. */
  long writtenNanos;

  Acknowledged.@Nullable Held held;
}
