package io.redquake.workloads.bundled;

import static io.redquake.workloads.api.OperationType.pipelined;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyType;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Figure;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.RegisterChecker;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.check.Staleness;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.kit.Call;
import io.redquake.workloads.kit.CallWorkload;
import io.redquake.workloads.kit.Client;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.Mix;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Range;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.kit.Sequence;
import io.redquake.workloads.kit.Values;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.List;
import java.util.function.Function;

/** SET of values that are never written twice, and GET. Every read must be linearizable. */
public final class RegisterWorkload extends CallWorkload {
  private static final byte[] SET = new RespWriter().array(3).bulk("SET").toByteArray();
  private static final byte[] GET = new RespWriter().array(2).bulk("GET").toByteArray();

  public static final class Provider extends NamedProvider {
    public Provider() {
      super("register", "Unique writes and reads; every read is linearizable");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      KeyChoice keys = KeyChoice.read(parameters, "keys", 1_000, KeyChoice.Distribution.UNIFORM);
      Range size =
          parameters.get("value-size", Range.of(Type.bytes(1, 100L << 20)), Range.exactly(32));
      List<OperationType> mix =
          Mix.read(parameters, pipelined("write", 1), OperationType.staleRead("read", 2));
      return context -> new RegisterWorkload(context, mix, keys, size);
    }
  }

  private final int keys;
  private final Range valueSize;
  private final Values values;
  private final Sequence writes;
  private final Staleness staleness = new Staleness();

  private RegisterWorkload(
      WorkloadContext context, List<OperationType> mix, KeyChoice keys, Range valueSize) {
    super(context, mix, keys, "linearizable", "every read was linearizable");
    this.keys = keys.count();
    this.valueSize = valueSize;
    values = new Values(context.seed(), 0);
    writes = new Sequence(context);
  }

  @Override
  public long estimatedBytes() {
    return keys * keyBytes(Math.max(Values.STAMPED_BYTES, valueSize.mean()));
  }

  @Override
  public boolean judgesStaleness() {
    return true;
  }

  @Override
  protected Call begin(String operation, Client client) {
    boolean isWrite = operation.equals("write");
    int number = client.picker().next(isWrite);
    return isWrite ? new Write(client, number, writes.next(client)) : new Read(client, number);
  }

  @Override
  protected void readFinal(Session session) {
    readEachKey(session, RegisterChecker.READ, this::writeOf);
  }

  @Override
  protected void judge(Review review) {
    review.countLoss(false);
    review.needFinalRead(finalStateWasRead());
    history.forEachKey(
        review.budget(),
        operations ->
            new RegisterChecker(review, operations, key(operations.key())).check(staleness));
  }

  @Override
  public List<Figure> figures() {
    return staleness.figures();
  }

  /** The number of the write whose value was read. */
  private long writeOf(long number, ReplyReader reply) {
    if (reply.isNull()) {
      return RegisterChecker.NOTHING;
    }
    Replies.require(isWhole(number, reply));
    return Values.stamp(reply.buffer(), reply.offset());
  }

  private boolean isWhole(long number, ReplyReader reply) {
    return reply.length() >= Values.STAMPED_BYTES
        && values.isWhole(reply.buffer(), reply.offset(), reply.length(), number);
  }

  private final class Write extends Call {
    private final int number;
    private final long write;

    Write(Client client, int number, long write) {
      super(client);
      this.number = number;
      this.write = write;
    }

    @Override
    protected int write(RespWriter out) {
      int length = Math.max(Values.STAMPED_BYTES, valueSize.pick(client.rng()));
      int start = writeKey(out.raw(SET), number).reserveBulk(length);
      values.write(out.buffer(), start, length, number, write);
      return 1;
    }

    @Override
    protected String describe() {
      return "SET " + key(number);
    }

    @Override
    protected Step answered(ReplyReader reply) {
      Replies.status(reply);
      record(number, RegisterChecker.WRITE, Outcome.OK, write, 0);
      return Step.OK;
    }

    @Override
    protected void unanswered(Outcome outcome) {
      boolean wasQuiet = context.pipeline() == 1 && operation().error() == null;
      record(
          number, RegisterChecker.WRITE, outcome, write, wasQuiet ? RegisterChecker.UNANSWERED : 0);
    }
  }

  private final class Read extends Call {
    private final int number;

    Read(Client client, int number) {
      super(client);
      this.number = number;
    }

    @Override
    protected int write(RespWriter out) {
      writeKey(out.raw(GET), number);
      return 1;
    }

    @Override
    protected String describe() {
      return "GET " + key(number);
    }

    @Override
    protected String describeUnfit(ReplyReader reply) {
      return reply.type() == ReplyType.BULK
          ? "returned " + values.describeWrong(reply, keys)
          : super.describeUnfit(reply);
    }

    @Override
    protected Step answered(ReplyReader reply) {
      int kind = operation().onReplica() ? RegisterChecker.REPLICA_READ : RegisterChecker.READ;
      record(number, kind, Outcome.OK, writeOf(number, reply), operation().measuredCount());
      return Step.OK;
    }
  }
}
