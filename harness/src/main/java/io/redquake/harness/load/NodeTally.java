package io.redquake.harness.load;

import io.redquake.harness.topology.Router;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.api.Step;
import org.HdrHistogram.Histogram;

/** The measured operations that ended on one node. */
final class NodeTally {
  private final Histogram latency = new Histogram(3);
  private long ok;
  private long errors;
  private long redirects;

  // As in Tally, a run of equal times is recorded once.
  private long runNanos;
  private long runLength;

  void ended(InFlight operation, Step step, long nowNanos) {
    if (nowNanos - operation.dueNanos != runNanos) {
      settle();
      runNanos = nowNanos - operation.dueNanos;
    }
    runLength += operation.measuredCount();
    ok += step == Step.OK ? operation.measuredCount() : 0;
    errors += step == Step.FAILED || step == Step.UNKNOWN ? operation.measuredCount() : 0;
  }

  void redirected(InFlight operation) {
    redirects += operation.measuredCount();
  }

  void add(NodeTally other) {
    other.settle();
    latency.add(other.latency);
    ok += other.ok;
    errors += other.errors;
    redirects += other.redirects;
  }

  boolean isEmpty() {
    return latency.getTotalCount() == 0 && redirects == 0;
  }

  Fact describe(Router.Node node) {
    return new Fact.NodeLoad(
        node.endpoint().toString(),
        node.replica() ? "replica" : "primary",
        ok,
        errors,
        redirects,
        latency.getValueAtPercentile(50) / 1_000,
        latency.getValueAtPercentile(99) / 1_000,
        // Not the histogram's own maximum, which has seen the warm-up's values with a count of 0.
        latency.getValueAtPercentile(100) / 1_000);
  }

  private void settle() {
    latency.recordValueWithCount(runNanos, runLength);
    runLength = 0;
  }
}
