package io.redquake.workloads.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.kit.Errors;
import java.util.Objects;
import java.util.regex.Pattern;

/** Sends the operations that it is cued for, on all of one thread's connections. */
final class Player implements Actor {
  /** Stands in when each kind of operation is tried before the run, which must change no data. */
  private static final Encoder.Request REHEARSAL =
      new Encoder.Request(new RespWriter().command("PING").toByteArray(), 1, null);

  /** A capture has no replies, and its client may have got the same error from the same data. */
  private static final Pattern DEPENDS_ON_DATA =
      Pattern.compile(
          "WRONGTYPE |NOGROUP |BUSYGROUP |BUSYKEY |ERR (no such key|index out of range|(hash )?value is not"
              + "|increment .*would|The ID specified in X|The XGROUP subcommand requires the key)");

  private static final int SOUND = 0;
  private static final int DATA_ERROR = 1;
  private static final int ERROR = 2;

  private Encoder.Request next = REHEARSAL;
  private long begun;
  private long dataErrors;

  void cue(Encoder.Request request) {
    next = request;
    begun++;
  }

  long begun() {
    return begun;
  }

  long dataErrors() {
    return dataErrors;
  }

  @Override
  public void begin(Operation operation, RespWriter out) {
    operation.state = next;
    operation.extra = next.replies();
    operation.stage = SOUND;
    out.raw(next.bytes());
  }

  @Override
  public Step onReply(Operation operation, ReplyReader reply, long nowNanos, RespWriter out) {
    Encoder.Request request = (Encoder.Request) Objects.requireNonNull(operation.state);
    ScriptFiles.Script script = request.script();
    if (script != null && reply.isError() && reply.text().startsWith("NOSCRIPT")) {
      operation.state = new Encoder.Request(request.bytes(), 2, null);
      operation.extra = 2;
      out.command("SCRIPT", "LOAD", script.source().getBytes(ISO_8859_1)).raw(request.bytes());
      return Step.WROTE_MORE;
    }
    note(operation, reply);
    if (--operation.extra > 0) {
      return Step.AWAIT;
    }
    boolean refused =
        reply.isError() && script == null && !Errors.commandMayHaveHappened(reply.text());
    for (int inExec = request.replies() > 1 ? reply.elements() : 0; inExec > 0; inExec--) {
      note(operation, reply.next());
      reply.skipElements();
    }
    dataErrors += operation.stage == DATA_ERROR ? 1 : 0;
    return switch (operation.stage) {
      case SOUND -> Step.OK;
      case DATA_ERROR -> Step.FAILED_AS_EXPECTED;
      default -> refused ? Step.FAILED : Step.UNKNOWN;
    };
  }

  @Override
  public void abandon(Operation operation, long nowNanos) {}

  private static void note(Operation operation, ReplyReader reply) {
    if (reply.isError() && DEPENDS_ON_DATA.matcher(reply.text()).lookingAt()) {
      operation.stage = Math.max(operation.stage, DATA_ERROR);
    } else if (reply.isError()) {
      operation.stage = ERROR;
      // The error for an unknown command quotes its arguments, which are somebody's real data.
      operation.noteError(reply.text().replaceFirst("(?s), with args beginning with.*", ""));
    }
  }
}
