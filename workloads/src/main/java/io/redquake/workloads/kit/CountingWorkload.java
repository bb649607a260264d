package io.redquake.workloads.kit;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyType;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.CounterChecker;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import java.util.List;

/** A workload whose keys each stand for a number that only rises by one. */
public abstract class CountingWorkload extends CallWorkload {
  protected CountingWorkload(
      WorkloadContext context,
      List<OperationType> operations,
      KeyChoice keys,
      String property,
      String promise) {
    super(context, operations, keys, property, promise);
  }

  protected abstract CounterChecker checker(Review review, KeyHistory operations);

  @Override
  protected final void judge(Review review) {
    review.countLoss(false);
    review.needFinalRead(finalStateWasRead());
    history.forEachKey(review.budget(), operations -> checker(review, operations).check());
  }

  /** One command that raises or reads counter {@code number}, and whose reply is its value. */
  protected static class Count extends Command {
    private final long number;
    private final int kind;

    /** {@code kind} is one of {@link CounterChecker}'s. */
    public Count(Client client, long number, int kind, Object... command) {
      super(client, command);
      this.number = number;
      this.kind = kind;
    }

    @Override
    protected Step answered(ReplyReader reply) {
      boolean isInteger = kind == CounterChecker.INCREMENT && reply.type() == ReplyType.INTEGER;
      long value = isInteger ? Replies.integer(reply) : Replies.stored(reply, 0);
      record(number, kind, Outcome.OK, value, 0);
      recorded(value);
      return Step.OK;
    }

    /** Hears of the counter's value once it is in the history. */
    protected void recorded(long value) {}

    @Override
    protected void unanswered(Outcome outcome) {
      if (kind == CounterChecker.INCREMENT && outcome == Outcome.UNKNOWN) {
        record(number, kind, outcome, 0, 0);
      }
    }
  }
}
