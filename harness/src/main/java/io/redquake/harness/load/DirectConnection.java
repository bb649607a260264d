package io.redquake.harness.load;

import io.redquake.harness.client.Endpoint;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.Step;
import java.util.Arrays;

/** A connection to one server. Its operations are in flight in the order of their replies. */
class DirectConnection extends Connection {
  private final LoadThread thread;
  private final Operations operations;
  private final Actor[] actors;
  private final RespWriter out;
  private final Line wire;
  private final InFlight[] places;
  private int oldest;
  private int size;
  private long downSinceNanos;

  DirectConnection(LoadThread thread, Endpoint endpoint, Actor[] actors) {
    this.thread = thread;
    this.actors = actors;
    operations = thread.operations();
    out = thread.scratch();
    places = new InFlight[thread.plan().pipeline()];
    Arrays.setAll(places, _ -> new InFlight());
    wire = new Line(thread, endpoint);
    thread.wires().add(wire);
  }

  @Override
  boolean hasRoom() {
    return size < places.length && wire.isReady();
  }

  @Override
  boolean isEmpty() {
    return size == 0;
  }

  @Override
  void begin(Mix.Kind kind, long dueNanos, long nowNanos) {
    InFlight operation = places[index(size++)];
    operations.start(operation, kind, dueNanos, nowNanos);
    operations.written(operation);
    actors[kind.member()].begin(operation, out);
  }

  @Override
  void flush() {
    wire.send(out);
  }

  @Override
  void expire(long cutoffNanos, long nowNanos) {
    if (wire.isDown() && downSinceNanos <= cutoffNanos) {
      thread.pacing().unreachable(downSinceNanos, nowNanos, wire.lastFailure());
      downSinceNanos = nowNanos;
    }
  }

  /** The login has ended, or all replies that came have been taken. */
  void proceed(Wire line) {
    thread.pacing().offer(this);
    flush();
  }

  private InFlight removeOldest() {
    InFlight operation = places[oldest];
    oldest = index(1);
    size--;
    return operation;
  }

  private void moveOldestToTheEnd(long nowNanos) {
    InFlight operation = places[oldest];
    operation.writtenNanos = nowNanos;
    int free = index(size);
    places[oldest] = places[free];
    places[free] = operation;
    oldest = index(1);
  }

  private int index(int fromOldest) {
    int wrapped = oldest + fromOldest - places.length;
    return wrapped + (wrapped >> 31 & places.length);
  }

  private final class Line extends Wire {
    Line(LoadThread thread, Endpoint endpoint) {
      super(thread, endpoint, Greeting.PING);
    }

    @Override
    boolean awaitsReply() {
      return size > 0;
    }

    @Override
    boolean hasWaitedSince(long cutoffNanos) {
      return size > 0 && places[oldest].writtenNanos <= cutoffNanos;
    }

    @Override
    void take(ReplyReader reply, long nowNanos) {
      InFlight operation = places[oldest];
      Step step = actors[operation.member].onReply(operation, reply, nowNanos, out);
      if (step == Step.WROTE_MORE) {
        moveOldestToTheEnd(nowNanos);
      } else if (step != Step.AWAIT) {
        operations.end(removeOldest(), step, reply, nowNanos);
      }
    }

    @Override
    public void redirected() {
      if (size > 0) {
        places[oldest].routed(true, false);
      }
    }

    @Override
    void mayWrite() {
      proceed(this);
    }

    @Override
    void lost(String errorKind, String reason, boolean wasReady, long nowNanos) {
      if (wasReady) {
        downSinceNanos = nowNanos;
      }
      out.clear();
      while (size > 0) {
        InFlight operation = removeOldest();
        operations.endUnknown(operation, errorKind, reason, nowNanos);
        actors[operation.member].abandon(operation, nowNanos);
      }
    }
  }
}
