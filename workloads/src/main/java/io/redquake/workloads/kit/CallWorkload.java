package io.redquake.workloads.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.Decimals;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.api.Demand;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.Check;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.history.History;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.ToLongBiFunction;
import java.util.stream.Stream;

/** A workload whose operations are {@link Call}s, with one check and one history. */
public abstract class CallWorkload implements Workload {
  /** Begins a key's number, so that a user's own {@code counter:7} is never the workload's. */
  public static final String NUMBER_MARK = "_";

  /** For what follows the stem in a key's name. */
  private static final int NAME_BYTES = 16;

  protected final WorkloadContext context;
  protected final Check check;
  protected final History history;

  private final List<OperationType> operations;
  private final String[] operationNames;
  private final Queue<CallActor> actors = new ConcurrentLinkedQueue<>();
  private final int keyCount;
  private final String stem;
  private final byte[] stemBytes;
  private final Rng[] rngs;
  private final KeyChoice.Picker[] pickers;
  private boolean finalStateWasRead;

  /** {@code property} and {@code promise} are as {@link Check} takes them. */
  protected CallWorkload(
      WorkloadContext context,
      List<OperationType> operations,
      KeyChoice keys,
      String property,
      String promise) {
    this.context = context;
    this.operations = operations;
    operationNames = operations.stream().map(OperationType::name).toArray(String[]::new);
    keyCount = keys.count();
    stem =
        context.keyPrefix() + context.name() + ":" + (context.keyPrefix().isEmpty() ? runId() : "");
    stemBytes = (stem + NUMBER_MARK).getBytes(UTF_8);
    check = new Check(context.name(), property, promise);
    history = new History(context.historyFolder(), "operations", context.threads());
    rngs = new Rng[context.threads()];
    Arrays.setAll(rngs, thread -> new Rng(context.seed(), thread));
    pickers = Stream.of(rngs).map(keys.start()).toArray(KeyChoice.Picker[]::new);
  }

  /** The first call of an operation of the type with this name. */
  protected abstract Call begin(String operation, Client client);

  /** Reads the final state. {@link Replies} may be used on what it gets. */
  protected void readFinal(Session session) {}

  /** Judges the history, and adds to {@link #check}. */
  protected abstract void judge(Review review);

  @Override
  public final List<OperationType> operations() {
    return operations;
  }

  @Override
  public long estimatedBytes() {
    return keyCount * keyBytes(Long.BYTES);
  }

  @Override
  public void prepare(Session session) {}

  @Override
  public final Actor newActor(int thread, int connection) {
    Client client =
        new Client(
            thread, connection, rngs[thread], pickers[thread], history.recorder(thread), check);
    CallActor actor = new CallActor(client);
    actors.add(actor);
    return actor;
  }

  @Override
  public final void readFinalState(Session session) {
    readFinal(session);
    finalStateWasRead = true;
  }

  @Override
  public List<CheckResult> check(CheckContext run) {
    actors.forEach(actor -> check.judged(actor.judged));
    return List.of(check.conclude(run, this::judge));
  }

  @Override
  public void close() {
    history.close();
  }

  /** The server's memory for one of this workload's keys. */
  protected final long keyBytes(long valueBytes) {
    return Footprint.ofKey(stemBytes.length + NAME_BYTES + valueBytes);
  }

  /** How much of a demand falls to the operation of this name. */
  protected final Demand partOf(Demand demand, String operation) {
    double all = operations.stream().mapToDouble(OperationType::weight).sum();
    double own =
        operations.stream()
            .filter(type -> type.name().equals(operation))
            .mapToDouble(OperationType::weight)
            .sum();
    return demand.times(own / all);
  }

  protected final boolean finalStateWasRead() {
    return finalStateWasRead;
  }

  /** The key with this number. */
  public final String key(long number) {
    return stem + NUMBER_MARK + number;
  }

  /** Writes {@link #key(long)} as a bulk string, without allocating. */
  protected final RespWriter writeKey(RespWriter out, long number) {
    int start = out.reserveBulk(stemBytes.length + Decimals.length(number));
    System.arraycopy(stemBytes, 0, out.buffer(), start, stemBytes.length);
    Decimals.write(number, out.buffer(), start + stemBytes.length);
    return out;
  }

  /** A key in the cluster slot that all keys of {@code group} share. */
  public final String key(long group, String part) {
    return stem + "{" + group + "}:" + part;
  }

  /** The reads after the load, which go into {@link #history}. */
  protected final FinalReads finalReads(Session session) {
    return new FinalReads(session, context.clockNanos(), history.finalRecorder(), check);
  }

  /** Reads every numbered key, and records as an entry of this kind what its value stands for. */
  protected final void readEachKey(
      Session session, int kind, ToLongBiFunction<Long, ReplyReader> value) {
    FinalReads reads = finalReads(session);
    reads.each(
        keyCount,
        number -> new Object[] {"GET", key(number)},
        (reply, number) -> reads.record(number, kind, value.applyAsLong(number, reply)));
  }

  /** The checks need keys that start empty, also where no prefix keeps earlier runs away. */
  private static String runId() {
    return HexFormat.of().toHexDigits(new SecureRandom().nextInt()) + ":";
  }

  private static Call callOf(Operation operation) {
    return (Call) Objects.requireNonNull(operation.state);
  }

  private final class CallActor implements Actor {
    private final Client client;
    private long judged;

    CallActor(Client client) {
      this.client = client;
    }

    @Override
    public void begin(Operation operation, RespWriter out) {
      CallWorkload.this
          .begin(operationNames[operation.type()], client)
          .begin(operation, operation.sentNanos(), out);
    }

    @Override
    public Step onReply(Operation operation, ReplyReader reply, long nowNanos, RespWriter out) {
      Call call = callOf(operation);
      Step step = call.onReply(reply, nowNanos, out);
      if (step != Step.AWAIT && step != Step.WROTE_MORE) {
        operation.state = null;
        boolean answered = step == Step.OK || step == Step.FAILED_AS_EXPECTED;
        judged += answered && call.wasJudged() ? 1 : 0;
      }
      return step;
    }

    @Override
    public void abandon(Operation operation, long nowNanos) {
      callOf(operation).abandon(nowNanos);
      operation.state = null;
    }
  }
}
