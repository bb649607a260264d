package io.redquake.workloads.kit;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.history.Outcome;
import org.jspecify.annotations.Nullable;

/** A call of MULTI, some commands and EXEC. */
public abstract class Transaction extends Call {
  private static final byte[] MULTI = new RespWriter().command("MULTI").toByteArray();
  private static final byte[] EXEC = new RespWriter().command("EXEC").toByteArray();
  private static final byte[] QUEUED = "QUEUED".getBytes(US_ASCII);

  private int queued;
  private boolean opened;
  private boolean ranOutside;
  private @Nullable String queueError;

  protected Transaction(Client client) {
    super(client);
  }

  /** Writes the commands between MULTI and EXEC, and returns how many. */
  protected abstract int writeBody(RespWriter out);

  /** Takes EXEC's reply, standing on the array, in which there is no error that was not meant. */
  @Override
  protected abstract Step answered(ReplyReader results);

  /** EXEC found that a watched key had changed; another operation's, if its UNWATCH was refused. */
  protected Step aborted() {
    operation().noteError("ABORTED though the transaction had watched nothing");
    return fail(Outcome.FAILED);
  }

  /** Whether the command at this place in the body is meant to fail at run time. */
  protected boolean isMeantToFail(int index) {
    return false;
  }

  @Override
  protected int write(RespWriter out) {
    queued = writeBody(out.raw(MULTI));
    writeEnd(out);
    return queued + 2;
  }

  protected void writeEnd(RespWriter out) {
    out.raw(EXEC);
  }

  /** The first error to MULTI or to a queued command. */
  protected final @Nullable String queueError() {
    return queueError;
  }

  @Override
  protected final void take(int index, ReplyReader reply) {
    if (index > queued) {
      return;
    }
    if (reply.isError()) {
      queueError = queueError == null ? reply.text() : queueError;
    } else if (index == 0) {
      Replies.status(reply);
      opened = true;
    } else if (opened) {
      Replies.require(reply.contentEquals(QUEUED));
    } else {
      ranOutside = true;
      client.check().spoil("MULTI was refused but its commands ran (" + queueError + ")");
    }
  }

  @Override
  protected Step finish(ReplyReader reply) {
    if (reply.isError() || !opened) {
      operation().noteError(queueError == null ? reply.text() : queueError);
      boolean mayHaveHappened = ranOutside || Errors.commandMayHaveHappened(reply.text());
      return fail(mayHaveHappened ? Outcome.UNKNOWN : Outcome.FAILED);
    }
    if (reply.isNull()) {
      return aborted();
    }
    if (queueError != null) {
      client
          .check()
          .violation(() -> proof("ran, though a command was refused when queued: " + queueError));
      operation().noteError(queueError);
      return fail(Outcome.UNKNOWN);
    }
    Replies.array(reply, queued);
    for (int i = 0; i < queued; i++) {
      if (reply.next().isError() && !isMeantToFail(i)) {
        operation().noteError(reply.text());
        appliedInPart(reply.text());
        return fail(Outcome.UNKNOWN);
      }
      reply.skipElements();
    }
    return answered(reply.rewind());
  }

  /** A command failed inside EXEC, which does not undo the others. */
  protected void appliedInPart(String error) {
    client
        .check()
        .spoil("a command failed inside EXEC, so the rest ran without it (" + error + ")");
  }
}
