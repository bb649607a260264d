package io.redquake.harness.load;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.Step;

/** Books each operation in the phase in which it was due, from its start to its one end. */
record Operations(Recorder recorder) {

  void start(InFlight operation, Mix.Kind kind, long dueNanos, long nowNanos) {
    operation.start(kind.type(), nowNanos, recorder.measuredCount(dueNanos));
    operation.kind = kind.index();
    operation.member = kind.member();
    operation.dueNanos = dueNanos;
    operation.servedNanos = nowNanos;
    operation.writtenNanos = nowNanos;
  }

  /** Its first commands have been written. */
  void written(InFlight operation) {
    tally(operation).written();
  }

  void end(InFlight operation, Step step, ReplyReader lastReply, long nowNanos) {
    if (step == Step.OK) {
      tally(operation).ok(operation.kind, operation.dueNanos, operation.servedNanos, nowNanos);
      return;
    }
    Tally tally = notOk(operation, step, nowNanos);
    if (step != Step.FAILED_AS_EXPECTED) {
      String error = operation.error();
      tally.serverError(error == null ? "unexpected reply " + lastReply : error);
    }
  }

  /** It was written and will not be answered. It is never sent again. */
  void endUnknown(InFlight operation, String errorKind, String reason, long nowNanos) {
    notOk(operation, Step.UNKNOWN, nowNanos).error(errorKind, 1, reason);
  }

  void endUnsent(int kind, long dueNanos, int measuredCount, String reason, long nowNanos) {
    Tally tally = recorder.tally(measuredCount);
    tally.unsent(kind, nowNanos - dueNanos);
    tally.error("unsent", 1, reason);
  }

  private Tally notOk(InFlight operation, Step step, long nowNanos) {
    Tally tally = tally(operation);
    tally.notOk(operation.kind, step, operation.dueNanos, operation.servedNanos, nowNanos);
    return tally;
  }

  private Tally tally(InFlight operation) {
    return recorder.tally(operation.measuredCount());
  }
}
