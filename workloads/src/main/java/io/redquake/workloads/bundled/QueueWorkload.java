package io.redquake.workloads.bundled;

import static io.redquake.workloads.api.OperationType.exclusive;
import static io.redquake.workloads.api.OperationType.pipelined;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Demand;
import io.redquake.workloads.api.Figure;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.QueueChecker;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.kit.Call;
import io.redquake.workloads.kit.CallWorkload;
import io.redquake.workloads.kit.Client;
import io.redquake.workloads.kit.Command;
import io.redquake.workloads.kit.FinalReads;
import io.redquake.workloads.kit.Footprint;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.Mix;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Ratio;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.kit.Sequence;
import io.redquake.workloads.kit.Tolerance;
import io.redquake.workloads.kit.Transaction;
import io.redquake.workloads.settings.Settings;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * A reliable queue. A worker moves a job to a processing list, blocking if there is none, and then
 * acknowledges it: off that list and onto a trimmed log.
 */
public final class QueueWorkload extends CallWorkload {
  private static final int LOG_LENGTH = 100;
  private static final int LISTS_PER_QUEUE = 3;

  public static final class Provider extends NamedProvider {
    public Provider() {
      super(
          "queue",
          "Push, blocking move, acknowledge and LTRIM; each job once, in order, none lost");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      KeyChoice queues = KeyChoice.read(parameters, "queues", 8, KeyChoice.Distribution.UNIFORM);
      long blockMillis = parameters.get("block", Tolerance.TTL_MILLIS, 20L);
      List<OperationType> mix = Mix.read(parameters, pipelined("push", 1), exclusive("work", 1));
      return context -> new QueueWorkload(context, mix, queues, blockMillis);
    }
  }

  private final int queues;
  private final String blockSeconds;
  private final Sequence jobs;
  private final Ratio idle = Ratio.percent("waits that ended without a job");

  private QueueWorkload(
      WorkloadContext context, List<OperationType> mix, KeyChoice queues, long blockMillis) {
    super(
        context,
        mix,
        queues,
        "exactly once",
        "each job was delivered once and in order, and none was lost");
    this.queues = queues.count();
    // Half a millisecond more, since older servers round down, and 0 means for ever.
    blockSeconds = String.format(Locale.ROOT, "%d.%03d5", blockMillis / 1_000, blockMillis % 1_000);
    jobs = new Sequence(context);
  }

  @Override
  public long estimatedBytes() {
    long logBytes = (long) LOG_LENGTH * Footprint.LISTED_NUMBER_BYTES;
    return queues * (LISTS_PER_QUEUE * keyBytes(Footprint.LIST_BYTES) + logBytes);
  }

  /** If the workers fall behind, every job waits. */
  @Override
  public long estimatedGrowthBytes(Session session, Demand demand) {
    return (long) (partOf(demand, "push").operations() * Footprint.LISTED_NUMBER_BYTES);
  }

  @Override
  protected Call begin(String operation, Client client) {
    boolean pushes = operation.equals("push");
    int queue = client.picker().next(pushes);
    return pushes ? new Push(client, queue, jobs.next(client)) : new Take(client, queue);
  }

  @Override
  protected void readFinal(Session session) {
    FinalReads reads = finalReads(session);
    reads.eachAtomically(
        queues,
        2,
        (queue, i) -> new Object[] {"LRANGE", key(queue, i == 0 ? "jobs" : "processing"), 0, -1},
        (results, queue) -> {
          long nowNanos = context.clockNanos().getAsLong();
          for (int kind : List.of(QueueChecker.STILL_QUEUED, QueueChecker.STILL_PROCESSING)) {
            // The job at the right end is the next to be taken.
            for (int left = Replies.elements(results.next()); left > 0; left--) {
              Entry entry = reads.entry(queue, kind).values(Replies.stored(results.next(), 0), 0);
              entry.startNanos = nowNanos + left;
              entry.endNanos = entry.startNanos;
              reads.record(entry);
            }
          }
          reads.record(queue, QueueChecker.END, 0);
        });
  }

  @Override
  protected void judge(Review review) {
    review.countLoss(false);
    review.needFinalRead(finalStateWasRead());
    history.forEachKey(
        review.budget(),
        operations -> new QueueChecker(review, operations, key(operations.key(), "jobs")).check());
  }

  @Override
  public List<Figure> figures() {
    return Ratio.figures(idle);
  }

  private final class Push extends Command {
    private final int queue;
    private final long job;

    Push(Client client, int queue, long job) {
      super(client, "LPUSH", key(queue, "jobs"), job);
      this.queue = queue;
      this.job = job;
    }

    @Override
    protected Step answered(ReplyReader reply) {
      Replies.require(Replies.integer(reply) > 0);
      record(queue, QueueChecker.PUSH, Outcome.OK, job, 0);
      return Step.OK;
    }

    @Override
    protected void unanswered(Outcome outcome) {
      record(queue, QueueChecker.PUSH, outcome, job, 0);
    }
  }

  private final class Take extends Command {
    private final int queue;

    Take(Client client, int queue) {
      super(
          client,
          "BLMOVE",
          key(queue, "jobs"),
          key(queue, "processing"),
          "RIGHT",
          "LEFT",
          blockSeconds);
      this.queue = queue;
    }

    @Override
    protected Step answered(ReplyReader reply) {
      long job = Replies.stored(reply, 0);
      idle.count(operation(), reply.isNull());
      if (reply.isNull()) {
        record(queue, QueueChecker.EMPTY, Outcome.OK, 0, 0);
        return Step.OK;
      }
      record(queue, QueueChecker.TAKE, Outcome.OK, job, 0);
      return then(new Acknowledge(client, queue, job));
    }

    @Override
    protected void unanswered(Outcome outcome) {
      record(queue, QueueChecker.TAKE, outcome, 0, 0);
    }
  }

  private final class Acknowledge extends Transaction {
    private final int queue;
    private final long job;

    Acknowledge(Client client, int queue, long job) {
      super(client);
      this.queue = queue;
      this.job = job;
    }

    @Override
    protected int writeBody(RespWriter out) {
      String log = key(queue, "done");
      out.command("LREM", key(queue, "processing"), 1, job).command("LPUSH", log, job);
      out.command("LTRIM", log, 0, LOG_LENGTH - 1);
      return 3;
    }

    @Override
    protected String describe() {
      return "the acknowledgement of job " + job + " of " + key(queue, "jobs");
    }

    @Override
    protected Step answered(ReplyReader results) {
      long removed = Replies.integer(results.next());
      long logged = Replies.integer(results.next());
      Replies.status(results.next());
      if (logged > LOG_LENGTH + 1) {
        check.violation(() ->
            proof("found %d in a log that is trimmed to %d".formatted(logged - 1, LOG_LENGTH)));
      }
      record(queue, QueueChecker.ACKNOWLEDGE, Outcome.OK, job, removed);
      return Step.OK;
    }

    @Override
    protected void unanswered(Outcome outcome) {
      record(queue, QueueChecker.ACKNOWLEDGE, outcome, job, 0);
    }
  }
}
