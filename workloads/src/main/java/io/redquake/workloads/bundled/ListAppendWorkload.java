package io.redquake.workloads.bundled;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Demand;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.ListAppendChecker;
import io.redquake.workloads.check.ListSteps;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.kit.Call;
import io.redquake.workloads.kit.CallWorkload;
import io.redquake.workloads.kit.Client;
import io.redquake.workloads.kit.FinalReads;
import io.redquake.workloads.kit.Footprint;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.kit.Transaction;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Transactions that append to and read several lists of one group. A group takes 63 transactions
 * and is then replaced, so that lists stay short and each group can be judged alone.
 */
public final class ListAppendWorkload extends CallWorkload {
  /** The last number is the final read's. */
  private static final int PER_GROUP = ListAppendChecker.MAX_TRANSACTIONS - 1;

  /** An element is its group's number times this, plus its transaction's. */
  private static final int GROUP_FACTOR = 100;

  public static final class Provider extends NamedProvider {
    public Provider() {
      super("list-append", "Transactions over several lists; they are strictly serializable");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      int groups = parameters.get("groups", Type.integer(1, 10_000), 16);
      int lists = parameters.get("lists", Type.integer(1, ListAppendChecker.MAX_LISTS), 4);
      double readRatio = parameters.get("read-ratio", Type.SHARE, 0.5);
      return context -> new ListAppendWorkload(context, groups, lists, readRatio);
    }
  }

  private final int lists;
  private final double readRatio;

  /** For each group that is open at a time, how many transactions it and its forerunners took. */
  private final AtomicLongArray begun;

  private final ListSteps[] stepsByThread;

  private ListAppendWorkload(WorkloadContext context, int groups, int lists, double readRatio) {
    super(
        context,
        List.of(OperationType.pipelined("transaction", 1)),
        KeyChoice.uniform(groups),
        "strictly serializable",
        "the transactions were strictly serializable, and no append was lost");
    this.lists = lists;
    this.readRatio = readRatio;
    begun = new AtomicLongArray(groups);
    stepsByThread =
        Stream.generate(ListSteps::new).limit(context.threads()).toArray(ListSteps[]::new);
  }

  /** Every group stays until the final read. */
  @Override
  public long estimatedGrowthBytes(Session session, Demand demand) {
    double groups = begun.length() + demand.operations() / PER_GROUP;
    // A transaction touches a list at least half of the time, and always if it is the only one.
    double touched = (1 << (lists - 1)) / ((1 << lists) - 1.0);
    long elements = Math.round(PER_GROUP * touched * (1 - readRatio));
    return (long)
        (groups
            * lists
            * keyBytes(Footprint.LIST_BYTES + elements * Footprint.LISTED_NUMBER_BYTES));
  }

  @Override
  protected Call begin(String operation, Client client) {
    int lane = client.picker().next(true);
    long count = begun.getAndIncrement(lane);
    return new Mixed(client, count / PER_GROUP * begun.length() + lane, (int) (count % PER_GROUP));
  }

  @Override
  protected void readFinal(Session session) {
    long most = IntStream.range(0, begun.length()).mapToLong(begun::get).max().orElse(0);
    FinalReads reads = finalReads(session);
    ListSteps steps = new ListSteps();
    reads.eachAtomically(
        Math.ceilDiv(most, PER_GROUP) * begun.length(),
        lists,
        this::readCommand,
        (results, group) -> {
          steps.clear();
          for (int list = 0; list < lists; list++) {
            takeRead(results.next(), group, list, steps);
          }
          reads.record(steps.into(reads.entry(group, 0).values(PER_GROUP, 0)));
        });
  }

  @Override
  protected void judge(Review review) {
    review.countLoss(true);
    review.needFinalRead(finalStateWasRead());
    ListAppendChecker checker = new ListAppendChecker(review, lists, group -> key(group, "*"));
    history.forEachKey(review.budget(), checker::check);
  }

  private Object[] readCommand(long group, int list) {
    return new Object[] {"LRANGE", key(group, Integer.toString(list)), 0, -1};
  }

  private static void takeRead(ReplyReader reply, long group, int list, ListSteps steps) {
    int length = Replies.elements(reply);
    Replies.require(length <= ListSteps.MAX_BYTE);
    steps.read(list, length);
    for (int i = 0; i < length; i++) {
      long number = Replies.stored(reply.next(), -1) - group * GROUP_FACTOR;
      Replies.require(number >= 0 && number < PER_GROUP);
      steps.put((int) number);
    }
  }

  private final class Mixed extends Transaction {
    private final long group;
    private final int number;
    private final int firstList = client.rng().below(lists);

    /** Sets of lists, as bits. */
    private final int touched = 1 + client.rng().below((1 << lists) - 1);

    private int appended;

    Mixed(Client client, long group, int number) {
      super(client);
      this.group = group;
      this.number = number;
    }

    @Override
    protected int writeBody(RespWriter out) {
      forEachList(list -> {
        if (client.rng().chance(readRatio)) {
          out.command(readCommand(group, list));
        } else {
          appended |= 1 << list;
          out.command("RPUSH", key(group, Integer.toString(list)), group * GROUP_FACTOR + number);
        }
      });
      return Integer.bitCount(touched);
    }

    @Override
    protected String describe() {
      return "transaction T" + number + " on " + key(group, "*");
    }

    @Override
    protected Step answered(ReplyReader results) {
      ListSteps steps = stepsByThread[client.thread()].clear();
      forEachList(list -> {
        if (appendsTo(list)) {
          long length = Replies.integer(results.next());
          Replies.require(length > 0 && length <= ListSteps.MAX_BYTE);
          steps.append(list, (int) length);
        } else {
          takeRead(results.next(), group, list, steps);
        }
      });
      record(steps, Outcome.OK);
      return Step.OK;
    }

    @Override
    protected void unanswered(Outcome outcome) {
      ListSteps steps = stepsByThread[client.thread()].clear();
      IntStream.range(0, lists).filter(this::appendsTo).forEach(list -> steps.append(list, 0));
      record(steps, outcome);
    }

    private void record(ListSteps steps, Outcome outcome) {
      client.recorder().add(steps.into(entry(group, 0, outcome).values(number, 0)));
    }

    private boolean appendsTo(int list) {
      return (appended & 1 << list) != 0;
    }

    private void forEachList(IntConsumer action) {
      for (int i = 0; i < lists; i++) {
        int list = (firstList + i) % lists;
        if ((touched & 1 << list) != 0) {
          action.accept(list);
        }
      }
    }
  }
}
