package io.redquake.workloads.kit;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespException;
import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.check.Check;
import io.redquake.workloads.check.Proof;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.history.Recorder;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;

/** Reads after the load. An error leaves the check undecided, and a wrong reply fails it. */
public final class FinalReads {
  private final Session session;
  private final LongSupplier clockNanos;
  private final Recorder recorder;
  private final Check check;
  private final long startNanos;

  FinalReads(Session session, LongSupplier clockNanos, Recorder recorder, Check check) {
    this.session = session;
    this.clockNanos = clockNanos;
    this.recorder = recorder;
    this.check = check;
    startNanos = clockNanos.getAsLong();
  }

  /** Sends one command for each index. */
  public void each(
      long count, LongFunction<Object[]> command, ObjLongConsumer<ReplyReader> onReply) {
    session.pipeline(
        count,
        (out, index) -> out.command(command.apply(index)),
        (reply, index) -> take(reply, index, onReply));
  }

  /** Sends one transaction for each index, and gives the array of its results. */
  public void eachAtomically(
      long count,
      int commands,
      BiFunction<Long, Integer, Object[]> command,
      ObjLongConsumer<ReplyReader> onResults) {
    int stride = commands + 2;
    session.pipeline(
        count * stride,
        (out, index) -> {
          int place = (int) (index % stride);
          if (place == 0 || place == stride - 1) {
            out.command(place == 0 ? "MULTI" : "EXEC");
          } else {
            out.command(command.apply(index / stride, place - 1));
          }
        },
        (reply, index) -> {
          if (index % stride == stride - 1) {
            take(
                reply,
                index / stride,
                (results, each) -> onResults.accept(Replies.array(results, commands), each));
          }
        });
  }

  /** Each of these keys must have a TTL, if it is there. */
  public void requireTtls(long count, LongFunction<String> key) {
    each(
        count,
        number -> new Object[] {"PTTL", key.apply(number)},
        (reply, number) -> {
          if (Replies.integer(reply) == -1) {
            check.violation(() -> proof(key.apply(number) + " had no TTL"));
          }
        });
  }

  public Entry entry(long key, int kind) {
    return recorder
        .entry()
        .set(key, kind, Outcome.OK, Entry.FINAL_READ, startNanos, clockNanos.getAsLong());
  }

  public void record(Entry entry) {
    recorder.add(entry);
  }

  public void record(long key, int kind, long value) {
    record(entry(key, kind).values(value, 0));
  }

  /** The proof that a final read alone gives. */
  public Proof proof(String sentence) {
    String who = Entry.who(Entry.FINAL_READ);
    return new Proof(
        "at the end " + sentence, new Witness(who, sentence, startNanos, clockNanos.getAsLong()));
  }

  private void take(ReplyReader reply, long index, ObjLongConsumer<ReplyReader> onReply) {
    if (reply.isError()) {
      check.undecided("a final read was refused (" + reply.text() + ")");
      return;
    }
    try {
      onReply.accept(reply, index);
    } catch (Replies.Unfit | RespException e) {
      check.violation(() -> proof("a read got a reply that does not fit it, " + reply));
    }
  }
}
