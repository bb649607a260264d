package io.redquake.workloads.bundled;

import static io.redquake.workloads.api.OperationType.exclusive;
import static io.redquake.workloads.api.OperationType.pipelined;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyType;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.api.Figure;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.CounterChecker;
import io.redquake.workloads.check.Proof;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.kit.Call;
import io.redquake.workloads.kit.Client;
import io.redquake.workloads.kit.Command;
import io.redquake.workloads.kit.CountingWorkload;
import io.redquake.workloads.kit.FinalReads;
import io.redquake.workloads.kit.Footprint;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.Mix;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Ratio;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.kit.Transaction;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;

/**
 * WATCH, read, MULTI/EXEC and retry. An update reads a pair of keys and raises one of them, so
 * their sum is a counter. Two commits from the same sum are a lost update if they wrote the same
 * key, and write skew if they did not.
 */
public final class OptimisticWorkload extends CountingWorkload {
  private static final List<String> SIDES = List.of("x", "y");

  public static final class Provider extends NamedProvider {
    public Provider() {
      super("optimistic", "WATCH, read, MULTI/EXEC and retry; no lost update and no write skew");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      KeyChoice pairs = KeyChoice.read(parameters, "pairs", 100, KeyChoice.Distribution.UNIFORM);
      int attempts = parameters.get("attempts", Type.integer(1, 10_000), 20);
      List<OperationType> mix =
          Mix.read(
              parameters, exclusive("update", 85), pipelined("read", 10), exclusive("pop-last", 5));
      return context -> new OptimisticWorkload(context, mix, pairs, attempts);
    }
  }

  private final int pairs;
  private final int attempts;
  private final Ratio aborts = Ratio.percent("abort rate");
  private final Ratio retries = Ratio.plain("retries per update");
  private final Ratio givenUp = Ratio.percent("updates that ran out of attempts");

  private OptimisticWorkload(
      WorkloadContext context, List<OperationType> mix, KeyChoice pairs, int attempts) {
    super(context, mix, pairs, "isolation", "no update was lost and there was no write skew");
    this.pairs = pairs.count();
    this.attempts = attempts;
  }

  @Override
  public long estimatedBytes() {
    return SIDES.size() * super.estimatedBytes()
        + context.connections() * keyBytes(Footprint.LIST_BYTES);
  }

  @Override
  protected Call begin(String operation, Client client) {
    int pair = client.picker().next(operation.equals("update"));
    return switch (operation) {
      case "update" -> new Read(client, pair, 1);
      case "read" -> new Read(client, pair, 0);
      default -> new PopLast(client);
    };
  }

  @Override
  protected void readFinal(Session session) {
    FinalReads reads = finalReads(session);
    reads.each(
        pairs,
        pair -> onPair("MGET", pair),
        (reply, pair) ->
            reads.record(pair, CounterChecker.READ, LongStream.of(readPair(reply)).sum()));
  }

  @Override
  protected CounterChecker checker(Review review, KeyHistory history) {
    return new CounterChecker(review, history, "the sum of " + key(history.key(), "x and y")) {
      @Override
      protected String describeIncrement(int index) {
        return "watched both keys, read a sum of %d, raised %s and committed"
            .formatted(operations.value(index) - 1, SIDES.get((int) operations.extra(index)));
      }

      @Override
      protected String otherCauseOfSameResult(int one, int other) {
        return "%s: two transactions read %s as %d under WATCH, and both committed"
            .formatted(
                operations.extra(one) == operations.extra(other) ? "lost update" : "write skew",
                name,
                operations.value(one) - 1);
      }
    };
  }

  @Override
  public List<Figure> figures() {
    return Ratio.figures(aborts, retries, givenUp);
  }

  private Object[] onPair(String command, long pair) {
    return new Object[] {command, key(pair, SIDES.get(0)), key(pair, SIDES.get(1))};
  }

  private static long[] readPair(ReplyReader reply) {
    Replies.array(reply, 2);
    return new long[] {Replies.stored(reply.next(), 0), Replies.stored(reply.next(), 0)};
  }

  /** A watch that is left behind would abort the connection's next transaction. */
  private static Call unwatch(Client client, Step ending) {
    return new Command(client, "UNWATCH") {
      @Override
      protected Step answered(ReplyReader reply) {
        return ending;
      }
    };
  }

  /** Reads a pair: alone if {@code attempt} is 0, or else under WATCH and to update it. */
  private final class Read extends Call {
    private final int pair;
    private final int attempt;
    private boolean watches;

    Read(Client client, int pair, int attempt) {
      super(client);
      this.pair = pair;
      this.attempt = attempt;
      watches = attempt > 0;
    }

    @Override
    protected int write(RespWriter out) {
      if (watches) {
        out.command(onPair("WATCH", pair));
      }
      out.command(onPair("MGET", pair));
      return watches ? 2 : 1;
    }

    @Override
    protected String describe() {
      return "a read of " + key(pair, "x and y");
    }

    @Override
    protected Step answered(ReplyReader reply) {
      long[] values = readPair(reply);
      record(pair, CounterChecker.READ, Outcome.OK, values[0] + values[1], 0);
      if (watches && operation().redirected()) {
        // The read may have run before the WATCH.
        watches = false;
        return then(this);
      }
      return attempt == 0 ? Step.OK : then(new Commit(client, pair, attempt, values));
    }

    @Override
    protected Step afterFailure(Step step) {
      return attempt == 0 ? step : then(unwatch(client, Step.FAILED));
    }
  }

  private final class Commit extends Transaction {
    private final int pair;
    private final int attempt;
    private final long[] values;
    private final int side = client.rng().below(2);

    Commit(Client client, int pair, int attempt, long[] values) {
      super(client);
      this.pair = pair;
      this.attempt = attempt;
      this.values = values;
    }

    @Override
    protected int writeBody(RespWriter out) {
      out.command("SET", key(pair, SIDES.get(side)), values[side] + 1);
      return 1;
    }

    @Override
    protected String describe() {
      return "a transaction that sets " + key(pair, SIDES.get(side));
    }

    @Override
    protected Step answered(ReplyReader results) {
      Replies.status(results.next());
      record(pair, CounterChecker.INCREMENT, Outcome.OK, values[0] + values[1] + 1, side);
      aborts.count(operation(), false);
      return end(true);
    }

    @Override
    protected Step aborted() {
      aborts.count(operation(), true);
      return attempt < attempts ? then(new Read(client, pair, attempt + 1)) : end(false);
    }

    @Override
    protected void unanswered(Outcome outcome) {
      record(pair, CounterChecker.INCREMENT, outcome, 0, side);
    }

    private Step end(boolean committed) {
      retries.add(operation(), attempt - 1, 1);
      givenUp.count(operation(), !committed);
      if (committed) {
        return Step.OK;
      }
      operation().noteError("CONFLICT every attempt was aborted");
      return Step.FAILED_AS_EXPECTED;
    }
  }

  /** Watches a list of one element and pops that, which must abort the transaction after it. */
  private final class PopLast extends Call {
    private final String list = key(client.connection(), "single");

    PopLast(Client client) {
      super(client);
    }

    @Override
    protected int write(RespWriter out) {
      out.command("DEL", list).command("RPUSH", list, "last");
      out.command("WATCH", list).command("LPOP", list);
      return 4;
    }

    @Override
    protected String describe() {
      return "WATCH and LPOP of the last element of " + list;
    }

    @Override
    protected Step answered(ReplyReader popped) {
      Replies.require(popped.isNull() || popped.type() == ReplyType.BULK);
      return then(
          popped.isNull() || operation().redirected()
              ? unwatch(client, Step.OK)
              : new Doomed(client, list, witness("succeeded")));
    }

    @Override
    protected Step afterFailure(Step step) {
      return then(unwatch(client, step));
    }
  }

  private final class Doomed extends Transaction {
    private final String list;
    private final Witness pop;

    Doomed(Client client, String list, Witness pop) {
      super(client);
      this.list = list;
      this.pop = pop;
    }

    @Override
    protected int writeBody(RespWriter out) {
      out.command("EXISTS", list);
      return 1;
    }

    @Override
    protected String describe() {
      return "EXEC";
    }

    @Override
    protected Step answered(ReplyReader results) {
      String sentence = "EXEC committed, though the watched list " + list + " had been emptied";
      check.violation(() -> new Proof(sentence, pop, witness("committed")));
      return Step.OK;
    }

    @Override
    protected Step aborted() {
      return Step.OK;
    }
  }
}
