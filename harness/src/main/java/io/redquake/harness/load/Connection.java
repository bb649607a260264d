package io.redquake.harness.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.harness.transport.Transport;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyStream;
import io.redquake.protocol.resp.ReplyType;
import io.redquake.protocol.resp.RespException;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.RunException;
import org.jspecify.annotations.Nullable;

/** One of the load's connections, through all the sockets that it goes through in a run. */
final class Connection implements Transport.Listener {
  private static final int KEPT_OUTPUT_BYTES = 4 << 20;
  private static final byte[] NO_PERMISSION = "NOPERM".getBytes(US_ASCII);
  private static final byte[] UNKNOWN_COMMAND = "ERR unknown".getBytes(US_ASCII);

  private final LoadThread thread;
  private final Recorder recorder;
  private final RespWriter out;
  private final Pipeline pipeline;
  private final ReplyStream replies = new ReplyStream();

  private Transport.@Nullable Link link;
  private boolean ready;
  private int loginRepliesLeft;
  private long attemptNanos;
  private long downSinceNanos;
  private String lastFailure = "no answer";

  private boolean runsExclusive;
  private boolean offered;

  /** An operation that needs the connection to itself, and waits for the others to end. */
  private Mix.@Nullable Kind reserved;

  private long reservedDueNanos;

  /** {@code out} is shared by the thread's connections, and empty between their turns. */
  Connection(LoadThread thread, Recorder recorder, RespWriter out, int depth, Actor[] actors) {
    this.thread = thread;
    this.recorder = recorder;
    this.out = out;
    pipeline = new Pipeline(depth, actors, recorder, out);
  }

  void connect(Transport transport, long nowNanos) {
    attemptNanos = nowNanos;
    link = transport.connect(thread.endpoint(), this);
  }

  @Override
  public void connected() {
    loginRepliesLeft =
        1 + (thread.logsInItself() ? thread.endpoint().login().write(out).size() : 0);
    // Shows whether the server is still loading, or turns the connection away.
    out.command("PING");
    flush();
  }

  @Override
  public void received(byte[] bytes, int length) {
    long nowNanos = recorder.now();
    replies.accept(bytes, length);
    try {
      while (replies.advance()) {
        take(replies.reply(), nowNanos);
      }
      if (ready) {
        thread.pacing().offer(this);
        flush();
      }
    } catch (RespException e) {
      thread.abort(protocolError("does not speak the Redis protocol: " + e.getMessage()));
      drop("protocol", String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      thread.abort(e);
      drop("harness", String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void failed(String reason) {
    drop("connection", reason);
  }

  private void take(ReplyReader reply, long nowNanos) {
    if (reply.type() == ReplyType.PUSH) {
      return;
    }
    if (pipeline.isEmpty()) {
      takeLoginReply(reply);
      return;
    }
    try {
      pipeline.take(reply, nowNanos);
    } catch (RespException e) {
      drop("unexpected", String.valueOf(e.getMessage()));
    }
  }

  private void takeLoginReply(ReplyReader reply) {
    boolean answersPing = loginRepliesLeft == 1;
    if (reply.isError()
        && !(answersPing && (reply.isError(NO_PERMISSION) || reply.isError(UNKNOWN_COMMAND)))) {
      drop("connection", thread.endpoint().login().withoutPassword(reply.text()));
    } else if (loginRepliesLeft == 0) {
      throw protocolError("sent a reply that nobody asked for: " + reply);
    } else if (--loginRepliesLeft == 0) {
      ready = true;
      thread.connectionCameUp();
    }
  }

  private RunException protocolError(String what) {
    return new RunException("The server at " + thread.endpoint() + " " + what);
  }

  /** Closes a connection that is past its deadline, so that a late reply reaches no other call. */
  void enforceDeadline(long cutoffNanos) {
    if (ready
        ? pipeline.hasWaitedSince(cutoffNanos)
        : link != null && attemptNanos <= cutoffNanos) {
      drop("timeout", "no reply within the timeout");
    }
  }

  void drop(String errorKind, String reason) {
    if (link == null) {
      return;
    }
    link.close();
    link = null;
    long nowNanos = recorder.now();
    boolean wasReady = ready;
    if (wasReady) {
      downSinceNanos = nowNanos;
    }
    ready = false;
    lastFailure = reason;
    out.clear();
    replies.reset();
    pipeline.abandonAll(errorKind, reason, nowNanos);
    thread.connectionWentDown(this, wasReady);
  }

  boolean hasPlace() {
    return ready
        && !pipeline.isFull()
        && reserved == null
        && (!runsExclusive || pipeline.isEmpty());
  }

  /** Only if it {@link #hasPlace()}. */
  void beginOrReserve(Mix.Kind kind, long dueNanos, long nowNanos) {
    if (kind.exclusive() && !pipeline.isEmpty()) {
      reserved = kind;
      reservedDueNanos = dueNanos;
    } else {
      runsExclusive = kind.exclusive();
      pipeline.begin(kind, dueNanos, nowNanos);
    }
  }

  void beginReservedIfIdle(long dueNanos, long nowNanos) {
    Mix.Kind kind = ready && pipeline.isEmpty() ? takeReservation() : null;
    if (kind != null) {
      beginOrReserve(kind, dueNanos, nowNanos);
    }
  }

  Mix.@Nullable Kind takeReservation() {
    Mix.Kind kind = reserved;
    reserved = null;
    return kind;
  }

  void flush() {
    if (link != null && out.size() > 0) {
      link.send(out.buffer(), out.size());
      out.clearAndShrink(KEPT_OUTPUT_BYTES);
    }
  }

  /** Notes that it is in the queue of connections with a place; false if it was already. */
  boolean markOffered() {
    boolean first = !offered;
    offered = true;
    return first;
  }

  void clearOffered() {
    offered = false;
  }

  boolean isReady() {
    return ready;
  }

  boolean isIdle() {
    return pipeline.isEmpty() && reserved == null;
  }

  boolean isReserved() {
    return reserved != null;
  }

  long reservedDueNanos() {
    return reservedDueNanos;
  }

  long attemptNanos() {
    return attemptNanos;
  }

  long downSinceNanos() {
    return downSinceNanos;
  }

  void restartDownTime(long nowNanos) {
    downSinceNanos = nowNanos;
  }

  String lastFailure() {
    return lastFailure;
  }
}
