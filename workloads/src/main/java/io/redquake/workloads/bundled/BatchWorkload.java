package io.redquake.workloads.bundled;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Figure;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.Proof;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.kit.Call;
import io.redquake.workloads.kit.Client;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.LedgerWorkload;
import io.redquake.workloads.kit.Ledgers;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Range;
import io.redquake.workloads.kit.Ratio;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Pipelines of INCRBY on the connection's own key. The steps differ, so each reply is right only if
 * all earlier commands ran once and in order. An INCR of a shared key at each end of the batch
 * shows whether another connection ran in between.
 */
public final class BatchWorkload extends LedgerWorkload {
  /**
   * The mean step: a value over this, rounded, is the number of commands behind it. Each refused
   * batch lets the value drift by a few from a multiple, so it must leave room for very many.
   */
  private static final int UNIT = 1_000_000;

  private static final int STEPS = 7;
  private static final int PROBES = 2;
  private static final byte[] INCRBY = "INCRBY".getBytes(US_ASCII);

  public static final class Provider extends NamedProvider {
    public Provider() {
      super("batch", "Pipelines of dependent commands; they run in order within a connection");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      Range size = parameters.get("size", Range.of(Type.count(1, 10_000)), new Range(1, 20));
      int groups = parameters.get("groups", Type.integer(1, 10_000), 8);
      return context -> new BatchWorkload(context, size, groups);
    }
  }

  private final Range size;
  private final Progress[] progressByConnection;
  private final Ratio interleaved = Ratio.percent("batches that another connection interleaved");

  private BatchWorkload(WorkloadContext context, Range size, int groups) {
    super(
        context,
        List.of(OperationType.pipelined("batch", 1)),
        KeyChoice.uniform(1),
        groups,
        "command",
        "order",
        "each connection's commands ran once and in order, and none was lost");
    this.size = size;
    progressByConnection = new Progress[context.connections()];
    Arrays.setAll(progressByConnection, _ -> new Progress());
  }

  @Override
  protected Call begin(String operation, Client client) {
    return new Batch(client, size.pick(client.rng()));
  }

  @Override
  protected void readFinal(Session session) {
    ledgers.readFinal(finalReads(session), BatchWorkload::countOf);
  }

  @Override
  public List<Figure> figures() {
    return Ratio.figures(interleaved);
  }

  private static long countOf(long value) {
    return Math.floorDiv(value + UNIT / 2, UNIT);
  }

  private static long step(long number) {
    return UNIT + number % STEPS - STEPS / 2;
  }

  /** What one connection has sent, and the last value that it knows its ledger to have. */
  private static final class Progress {
    private long sent;
    private Ledgers.@Nullable Ledger known;
    private long knownValue;
  }

  private final class Batch extends Call {
    private final Ledgers.Ledger ledger;
    private final Progress progress;
    private final long firstNumber;
    private final int probes;
    private final int steps;
    private int acknowledged;
    private int recorded;
    private long value;
    private long firstProbe;
    private boolean broken;

    Batch(Client client, int commands) {
      super(client);
      ledger = ledgers.of(client);
      progress = progressByConnection[client.connection()];
      probes = commands > PROBES ? PROBES : 0;
      steps = commands - probes;
      firstNumber = progress.sent;
      progress.sent += steps;
    }

    @Override
    protected int write(RespWriter out) {
      byte[] own = ledger.key().getBytes(UTF_8);
      writeProbe(out);
      for (int i = 0; i < steps; i++) {
        out.array(3).bulk(INCRBY).bulk(own).bulk(step(firstNumber + i));
      }
      writeProbe(out);
      return steps + probes;
    }

    @Override
    protected String describe() {
      return "a batch of " + steps + " INCRBY on " + ledger.key();
    }

    @Override
    protected String describeUnfit(ReplyReader reply) {
      return "got a reply that belongs to no command in that place, " + reply;
    }

    @Override
    protected void received(int index, ReplyReader reply) {
      long result = Replies.integer(reply);
      int place = index - probes / 2;
      if (place < 0) {
        firstProbe = result;
      } else if (place < steps && !broken && !isInDoubt()) {
        follow(place, result);
      }
    }

    @Override
    protected Step answered(ReplyReader last) {
      if (probes > 0) {
        interleaved.count(operation(), Replies.integer(last) != firstProbe + 1);
      }
      unanswered(broken ? Outcome.UNKNOWN : Outcome.OK);
      return Step.OK;
    }

    @Override
    protected void unanswered(Outcome outcome) {
      recordRun();
      ledger.unanswered(this, outcome, steps - acknowledged);
      progress.known = outcome == Outcome.OK ? ledger : null;
      progress.knownValue = value;
    }

    private void recordRun() {
      if (acknowledged > recorded) {
        ledger.raised(this, countOf(value), (long) acknowledged - recorded);
        recorded = acknowledged;
      }
    }

    private void follow(int place, long result) {
      // Another command's reply must not pass for a ledger that has lost all its writes.
      Replies.require(countOf(result) > 0);
      long step = step(firstNumber + place);
      long before = acknowledged > 0 ? value : progress.knownValue;
      // A count that differs between two batches is for the ledger to judge: it may be a rollback.
      boolean isKnown =
          acknowledged > 0
              || (progress.known == ledger && countOf(result - step) == countOf(before));
      if (isKnown && result != before + step && operation().redirected()) {
        // Other batches ran in between, so the ledger gets this one in parts.
        recordRun();
      } else if (isKnown && result != before + step) {
        broken = true;
        Supplier<Proof> proof =
            () ->
                proof(
                    "did not run once and in order: command %d added %d to %d and returned %d"
                        .formatted(place + 1, step, before, result));
        if (result == step) {
          check.violationUnlessEvicted(proof);
        } else {
          check.wrongReply(proof);
        }
        return;
      }
      value = result;
      acknowledged++;
    }

    private void writeProbe(RespWriter out) {
      if (probes > 0) {
        out.command("INCR", key(ledgers.groupOf(client.connection()), "shared"));
      }
    }
  }
}
