package io.redquake.harness.load;

import io.redquake.workloads.api.Operation;

/** A place in a connection's pipeline, reused for one operation after another. */
final class InFlight extends Operation {
  int kind;
  int member;
  long dueNanos;

  /** When its latest commands were written; the timeout counts from here. */
  long writtenNanos;
}
