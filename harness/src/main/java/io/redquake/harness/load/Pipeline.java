package io.redquake.harness.load;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.Step;
import java.util.Arrays;

/** The operations in flight on one connection, in the order in which their replies will come. */
final class Pipeline {
  private final Actor[] actors;
  private final Recorder recorder;
  private final RespWriter out;
  private final InFlight[] places;
  private int oldest;
  private int size;

  Pipeline(int depth, Actor[] actors, Recorder recorder, RespWriter out) {
    this.actors = actors;
    this.recorder = recorder;
    this.out = out;
    places = new InFlight[depth];
    Arrays.setAll(places, _ -> new InFlight());
  }

  boolean isEmpty() {
    return size == 0;
  }

  boolean isFull() {
    return size == places.length;
  }

  boolean hasWaitedSince(long cutoffNanos) {
    return size > 0 && places[oldest].writtenNanos <= cutoffNanos;
  }

  void begin(Mix.Kind kind, long dueNanos, long nowNanos) {
    InFlight operation = places[index(size++)];
    int measuredCount = recorder.measuredCount(dueNanos);
    operation.start(kind.type(), nowNanos, measuredCount);
    operation.kind = kind.index();
    operation.member = kind.member();
    operation.dueNanos = dueNanos;
    operation.writtenNanos = nowNanos;
    recorder.tally(measuredCount).written();
    actors[kind.member()].begin(operation, out);
  }

  /** Gives a reply to the oldest operation. */
  void take(ReplyReader reply, long nowNanos) {
    InFlight operation = places[oldest];
    Step step = actors[operation.member].onReply(operation, reply, nowNanos, out);
    if (step == Step.OK) {
      removeOldest();
      recorder
          .tally(operation.measuredCount())
          .ok(operation.kind, operation.dueNanos, operation.sentNanos(), nowNanos);
    } else if (step == Step.WROTE_MORE) {
      moveOldestToTheEnd(nowNanos);
    } else if (step != Step.AWAIT) {
      Tally tally = endOldest(step, nowNanos);
      if (step != Step.FAILED_AS_EXPECTED) {
        String error = operation.error();
        tally.serverError(error == null ? "unexpected reply " + reply : error);
      }
    }
  }

  /** Ends every operation as unknown. None is ever sent again. */
  void abandonAll(String errorKind, String message, long nowNanos) {
    while (size > 0) {
      InFlight operation = places[oldest];
      endOldest(Step.UNKNOWN, nowNanos).error(errorKind, 1, message);
      actors[operation.member].abandon(operation, nowNanos);
    }
  }

  private Tally endOldest(Step step, long nowNanos) {
    InFlight operation = places[oldest];
    removeOldest();
    Tally tally = recorder.tally(operation.measuredCount());
    tally.notOk(operation.kind, step, operation.dueNanos, operation.sentNanos(), nowNanos);
    return tally;
  }

  private void moveOldestToTheEnd(long nowNanos) {
    InFlight operation = places[oldest];
    operation.writtenNanos = nowNanos;
    int free = index(size);
    places[oldest] = places[free];
    places[free] = operation;
    oldest = index(1);
  }

  private void removeOldest() {
    oldest = index(1);
    size--;
  }

  private int index(int fromOldest) {
    int wrapped = oldest + fromOldest - places.length;
    return wrapped + (wrapped >> 31 & places.length);
  }
}
