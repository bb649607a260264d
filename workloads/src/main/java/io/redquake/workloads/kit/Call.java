package io.redquake.workloads.kit;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespException;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.check.Proof;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.Outcome;

/**
 * One round trip of an operation: some commands and their replies. It deals with errors and with
 * replies of the wrong shape, and ends by {@link #answered} or by {@link #unanswered}.
 */
public abstract class Call {
  /** The error of an operation whose reply cannot be the answer to its command. */
  public static final String WRONG_REPLY = "WRONGREPLY the reply does not fit the command";

  private static final RespWriter NOWHERE = new RespWriter(0);
  private static final Operation NOT_BEGUN = new Operation();

  protected final Client client;

  private Operation operation = NOT_BEGUN;
  private RespWriter out = NOWHERE;
  private long sentNanos;
  private long nowNanos;
  private int commands;
  private int replies;
  private int refusals;
  private boolean inDoubt;
  private boolean misanswered;
  private boolean judged = true;

  protected Call(Client client) {
    this.client = client;
  }

  /** Writes the commands and returns how many. */
  protected abstract int write(RespWriter out);

  /** What it does, for a witness, such as {@code GET register:_7}. */
  protected abstract String describe();

  /** What it got, for a witness, when the reply cannot be its answer. */
  protected String describeUnfit(ReplyReader reply) {
    return "got a reply that does not fit it, " + reply;
  }

  /** Takes each reply that is no error, as it comes. */
  protected void received(int index, ReplyReader reply) {}

  /** Takes the last reply, if none was an error. It records nothing until it has read all. */
  protected abstract Step answered(ReplyReader reply);

  /** It got an error or a wrong reply, or lost its connection. */
  protected void unanswered(Outcome outcome) {}

  /** May go on with another call, where the connection is still there after a failure. */
  protected Step afterFailure(Step step) {
    return step;
  }

  /** Ends this call and goes on with the same operation. */
  protected final Step then(Call next) {
    next.begin(operation, nowNanos, out);
    return Step.WROTE_MORE;
  }

  /** Ends the operation as a success that says nothing about the workload's property. */
  protected final Step unjudged() {
    judged = false;
    return Step.OK;
  }

  final boolean wasJudged() {
    return judged;
  }

  public final Operation operation() {
    return operation;
  }

  public final long sentNanos() {
    return sentNanos;
  }

  /** The time of the latest reply. */
  public final long nowNanos() {
    return nowNanos;
  }

  /** An entry with this call's connection and times. */
  public final Entry entry(long key, int kind, Outcome outcome) {
    return client
        .recorder()
        .entry()
        .set(key, kind, outcome, client.connection(), sentNanos, nowNanos);
  }

  public final void record(long key, int kind, Outcome outcome, long value, long extra) {
    client.recorder().add(entry(key, kind, outcome).values(value, extra));
  }

  /** This call as a part of a proof. */
  public final Witness witness(String result) {
    return new Witness(
        Entry.who(client.connection()), describe() + " " + result, sentNanos, nowNanos);
  }

  /** The proof that this call alone gives: {@code result} is what it did, such as "returned 3". */
  public final Proof proof(String result) {
    return new Proof(describe() + " " + result, witness(result));
  }

  /** Whether some command so far got an error after which it may have happened. */
  protected final boolean isInDoubt() {
    return inDoubt;
  }

  /** Takes the reply to one command. */
  protected void take(int index, ReplyReader reply) {
    if (reply.isError()) {
      String error = reply.text();
      refused(error, mayHaveHappened(error));
    } else {
      received(index, reply);
    }
  }

  protected boolean mayHaveHappened(String error) {
    return Errors.commandMayHaveHappened(error);
  }

  /** Takes the last reply, and ends the call. */
  protected Step finish(ReplyReader reply) {
    if (refusals == 0) {
      return answered(reply.rewind());
    }
    return fail(inDoubt || refusals < commands ? Outcome.UNKNOWN : Outcome.FAILED);
  }

  protected final void refused(String error, boolean mayHaveHappened) {
    operation.noteError(error);
    refusals++;
    inDoubt |= mayHaveHappened;
  }

  protected final Step fail(Outcome outcome) {
    unanswered(outcome);
    return afterFailure(outcome == Outcome.FAILED ? Step.FAILED : Step.UNKNOWN);
  }

  final void begin(Operation operation, long sentNanos, RespWriter out) {
    this.operation = operation;
    this.sentNanos = sentNanos;
    nowNanos = sentNanos;
    replies = 0;
    refusals = 0;
    operation.state = this;
    commands = write(out);
  }

  final Step onReply(ReplyReader reply, long nowNanos, RespWriter out) {
    this.nowNanos = nowNanos;
    this.out = out;
    int index = replies++;
    try {
      if (!misanswered) {
        take(index, reply);
        return replies < commands ? Step.AWAIT : finish(reply);
      }
    } catch (Replies.Unfit | RespException e) {
      misanswered = true;
      operation.noteError(WRONG_REPLY);
      client.check().wrongReply(() -> proof(describeUnfit(reply.rewind())));
    }
    return replies < commands ? Step.AWAIT : fail(Outcome.UNKNOWN);
  }

  final void abandon(long nowNanos) {
    this.nowNanos = nowNanos;
    unanswered(Outcome.UNKNOWN);
  }
}
