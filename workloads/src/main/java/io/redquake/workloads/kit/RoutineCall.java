package io.redquake.workloads.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Step;

/** A call of a script or a function. If the server lacks it, it is sent once more with its text. */
public abstract class RoutineCall extends Call {
  private final Routine routine;
  private final int keys;
  private final Object[] keysAndArguments;
  private boolean withSource;
  private boolean missing;
  private int commands;

  /** The first {@code keys} of the values are keys. All are sent as their text. */
  protected RoutineCall(Client client, Routine routine, int keys, Object... keysAndArguments) {
    super(client);
    this.routine = routine;
    this.keys = keys;
    this.keysAndArguments = keysAndArguments;
  }

  @Override
  protected final int write(RespWriter out) {
    commands = routine.writeHead(out, keys, keysAndArguments.length - keys, withSource);
    for (Object value : keysAndArguments) {
      out.bulk(value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8));
    }
    return commands;
  }

  @Override
  protected void take(int index, ReplyReader reply) {
    missing = !withSource && routine.isMissing(reply);
    if (missing || index < commands - 1) {
      return;
    }
    if (reply.isError() && Errors.scriptMayHaveStoppedHalfway(reply.text())) {
      client.check().spoil("a script stopped halfway, which undoes nothing (" + reply.text() + ")");
    }
    super.take(0, reply);
  }

  @Override
  protected final boolean mayHaveHappened(String error) {
    return Errors.scriptMayHaveHappened(error);
  }

  @Override
  protected Step finish(ReplyReader reply) {
    if (missing) {
      withSource = true;
      return then(this);
    }
    return super.finish(reply);
  }
}
