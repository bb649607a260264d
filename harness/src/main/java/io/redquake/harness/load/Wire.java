package io.redquake.harness.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.transport.Transport;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyStream;
import io.redquake.protocol.resp.ReplyType;
import io.redquake.protocol.resp.RespException;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.RunException;
import org.jspecify.annotations.Nullable;

/** The way to one server, through all the sockets that it takes in a run: login and replies. */
abstract class Wire implements Transport.Listener {
  private static final int KEPT_OUTPUT_BYTES = 4 << 20;
  private static final byte[] NO_PERMISSION = "NOPERM".getBytes(US_ASCII);
  private static final byte[] UNKNOWN_COMMAND = "ERR unknown".getBytes(US_ASCII);

  /** The last command of a login. Its reply shows whether the server will serve the load. */
  enum Greeting {
    PING,
    /** Must say "master": a former primary would answer reads with old values. */
    ROLE,
    /** Lets a cluster's replica answer reads. */
    READONLY
  }

  private final LoadThread thread;
  private final Endpoint endpoint;
  private final Greeting greeting;
  private final ReplyStream replies;
  private Transport.@Nullable Link link;
  private boolean ready;
  private boolean renewing;
  private int loginRepliesLeft;
  private long attemptNanos;
  private String lastFailure = "no answer";

  Wire(LoadThread thread, Endpoint endpoint, Greeting greeting) {
    this.thread = thread;
    this.endpoint = endpoint;
    this.greeting = greeting;
    replies = new ReplyStream(thread.spareBuffers());
  }

  abstract boolean awaitsReply();

  abstract boolean hasWaitedSince(long cutoffNanos);

  /** Replies have come, and are about to be taken. */
  void beforeReplies() {}

  /** Takes the reply to the oldest unanswered command. */
  abstract void take(ReplyReader reply, long nowNanos);

  /** All replies that came have been taken, or the login has just ended. */
  abstract void mayWrite();

  /** The socket is gone, and with it the replies to all that was written. */
  abstract void lost(String errorKind, String reason, boolean wasReady, long nowNanos);

  /** False while there is no point in connecting. */
  boolean isWanted() {
    return true;
  }

  /** Returns whether it has begun to connect. */
  final boolean connect(Transport transport, long nowNanos) {
    attemptNanos = nowNanos;
    link = isWanted() ? transport.connect(endpoint, this) : null;
    return link != null;
  }

  @Override
  public final void connected() {
    RespWriter login = new RespWriter();
    loginRepliesLeft = thread.logsInItself() ? endpoint.login().write(login).size() : 0;
    // A renewal is timed as part of an operation, and a client would not greet.
    if (!renewing) {
      loginRepliesLeft++;
      login.command(greeting);
    }
    send(login);
    if (loginRepliesLeft == 0) {
      becomeReady();
      mayWrite();
    }
  }

  @Override
  public final void received(byte[] bytes, int length) {
    long nowNanos = thread.recorder().now();
    replies.accept(bytes, length);
    beforeReplies();
    try {
      while (replies.advance()) {
        dispatch(replies.reply(), nowNanos);
      }
      if (ready) {
        mayWrite();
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
  public final void failed(String reason) {
    drop("connection", reason);
  }

  /** Sends what {@code out} holds, and empties it. */
  final void send(RespWriter out) {
    if (link != null && out.size() > 0) {
      link.send(out.buffer(), out.size());
      out.clearAndShrink(KEPT_OUTPUT_BYTES);
    }
  }

  /** Closes a socket that is past its deadline, so that a late reply reaches no other call. */
  final void enforceDeadlines(long replyCutoffNanos, long connectCutoffNanos) {
    if (ready) {
      if (hasWaitedSince(replyCutoffNanos)) {
        drop("timeout", "no reply within the timeout");
      }
    } else if (link != null && (attemptNanos <= connectCutoffNanos || !isWanted())) {
      drop("timeout", "no answer to connecting");
    }
  }

  final void drop(String errorKind, String reason) {
    if (link == null) {
      return;
    }
    link.close();
    link = null;
    boolean wasReady = ready;
    ready = false;
    renewing = false;
    lastFailure = reason;
    replies.reset();
    thread.wires().wentDown(this, wasReady);
    lost(errorKind, reason, wasReady, thread.recorder().now());
  }

  /** Replaces an idle socket with a new one, at once. */
  final void renew() {
    drop("connection", "closed after use");
    renewing = true;
    thread.wires().hurry(this);
  }

  /** Not ready, and not because it is being renewed. */
  final boolean isDown() {
    return !ready && !renewing;
  }

  final boolean isReady() {
    return ready;
  }

  final long attemptNanos() {
    return attemptNanos;
  }

  final String lastFailure() {
    return lastFailure;
  }

  final Endpoint endpoint() {
    return endpoint;
  }

  private void dispatch(ReplyReader reply, long nowNanos) {
    if (reply.type() == ReplyType.PUSH) {
      return;
    }
    if (!awaitsReply()) {
      takeLoginReply(reply);
      return;
    }
    try {
      take(reply, nowNanos);
    } catch (RespException e) {
      drop("unexpected", String.valueOf(e.getMessage()));
    }
  }

  private void takeLoginReply(ReplyReader reply) {
    boolean greets = loginRepliesLeft == 1 && !renewing;
    if (reply.isError()
        && !(greets && (reply.isError(NO_PERMISSION) || reply.isError(UNKNOWN_COMMAND)))) {
      drop("connection", endpoint.login().withoutPassword(reply.text()));
    } else if (loginRepliesLeft == 0) {
      throw protocolError("sent a reply that nobody asked for: " + reply);
    } else if (greets && reply.elements() > 0 && !reply.next().text().equals("master")) {
      drop("connection", "it is not a primary");
    } else if (--loginRepliesLeft == 0) {
      becomeReady();
    }
  }

  private void becomeReady() {
    ready = true;
    renewing = false;
    thread.wires().cameUp();
  }

  private RunException protocolError(String what) {
    return new RunException("The server at " + endpoint + " " + what);
  }
}
