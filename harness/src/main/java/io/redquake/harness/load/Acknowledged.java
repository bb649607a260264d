package io.redquake.harness.load;

import io.redquake.harness.topology.Commands;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Step;
import java.util.ArrayList;
import java.util.List;

/**
 * Follows an actor's writes with WAIT or WAITAOF. The actor sees their replies only once that has
 * succeeded. A short one undoes nothing, so to the actor the operation's outcome is then unknown.
 */
final class Acknowledged implements Actor {
  /** The replies that the actor has not been given yet, out of {@code expected}. */
  record Held(int expected, List<ReplyReader> replies) {}

  private final Actor actor;
  private final List<OperationType> types;
  private final Wait wait;
  private final Commands commands = new Commands();

  Acknowledged(Actor actor, List<OperationType> types, Wait wait) {
    this.actor = actor;
    this.types = types;
    this.wait = wait;
  }

  @Override
  public void begin(Operation operation, RespWriter out) {
    int start = out.size();
    actor.begin(operation, out);
    follow((InFlight) operation, out, start);
  }

  @Override
  public Step onReply(Operation operation, ReplyReader reply, long nowNanos, RespWriter out) {
    Held held = ((InFlight) operation).held;
    if (held != null && held.replies.size() < held.expected) {
      held.replies.add(reply.copy());
      return Step.AWAIT;
    }
    String shortfall = held == null ? null : wait.shortfall(reply);
    if (shortfall != null) {
      operation.noteError(shortfall);
      actor.abandon(operation, nowNanos);
      return Step.UNKNOWN;
    }
    int start = out.size();
    Step step = Step.AWAIT;
    for (ReplyReader next : held == null ? List.of(reply) : held.replies) {
      step = actor.onReply(operation, next, nowNanos, out);
    }
    if (step == Step.WROTE_MORE) {
      follow((InFlight) operation, out, start);
    }
    return step;
  }

  @Override
  public void abandon(Operation operation, long nowNanos) {
    actor.abandon(operation, nowNanos);
  }

  private void follow(InFlight operation, RespWriter out, int start) {
    operation.held = null;
    if (!types.get(operation.type()).staleRead()) {
      commands.scan(out.buffer(), start, out.size());
      if (!commands.leavesTransactionOpen()) {
        operation.held = new Held(commands.count(), new ArrayList<>());
        wait.write(out);
      }
    }
  }
}
