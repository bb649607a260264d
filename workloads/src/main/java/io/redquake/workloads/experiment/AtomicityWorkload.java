package io.redquake.workloads.experiment;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.api.Figure;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Ratio;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.List;
import java.util.function.Function;

/**
 * Measures what a pipeline, a transaction and a script each promise: whether other clients get in
 * between their commands, and what is left of one in which a command fails.
 */
public final class AtomicityWorkload implements Workload {
  private static final int GROUP = 0;
  private static final String INCREMENTS =
      """
      local first = redis.call('INCR', KEYS[1])
      local last
      for i = 2, tonumber(ARGV[1]) do last = redis.call('INCR', KEYS[1]) end
      return {first, last}\
      """;
  private static final String FAILING =
      "redis.call('SET', KEYS[1], 'before') redis.call('LPUSH', KEYS[1], 'x')"
          + " redis.call('SET', KEYS[1], 'after')";

  private enum Via {
    PIPELINE,
    TRANSACTION,
    SCRIPT
  }

  /** Found by {@code ServiceLoader}. */
  public static final class Provider extends NamedProvider {
    public Provider() {
      super("atomicity", "Counts interleaving and rollbacks in pipelines, transactions or scripts");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      Via via = parameters.get("via", Type.choice(Via.class), Via.PIPELINE);
      int size = parameters.get("size", Type.integer(2, 100_000), 1_000);
      return context -> new AtomicityWorkload(context.keyPrefix() + context.name(), via, size);
    }
  }

  private final String keyStem;
  private final Via via;
  private final int size;
  private final Ratio interleaved = Ratio.percent("interleaved");
  private final Ratio rolledBack = Ratio.percent("rolled back");
  private final Ratio wentOn = Ratio.percent("went on after the error");

  private AtomicityWorkload(String keyStem, Via via, int size) {
    this.keyStem = keyStem;
    this.via = via;
    this.size = size;
  }

  @Override
  public List<OperationType> operations() {
    return List.of(
        OperationType.pipelined("increments", 1), OperationType.exclusive("with-error", 1));
  }

  @Override
  public void prepare(Session session) {}

  @Override
  public Actor newActor(int thread, int connection) {
    return new Prober(keyStem + ":" + connection);
  }

  /** It reports what happens, and leaves the judging to {@code batch} and {@code transfer}. */
  @Override
  public List<CheckResult> check(CheckContext context) {
    return List.of();
  }

  @Override
  public List<Figure> figures() {
    return Ratio.figures(interleaved, rolledBack, wentOn);
  }

  /** An operation's {@code stage} counts its replies, and {@code value} is its first number. */
  private final class Prober implements Actor {
    private final String ownKey;

    Prober(String ownKey) {
      this.ownKey = ownKey;
    }

    @Override
    public void begin(Operation operation, RespWriter out) {
      operation.stage = 0;
      operation.value = -1;
      if (operation.type() == GROUP) {
        operation.extra =
            group(out, size, INCREMENTS, keyStem, _ -> new Object[] {"INCR", keyStem});
        return;
      }
      Object[][] commands = {
        {"SET", ownKey, "before"}, {"LPUSH", ownKey, "x"}, {"SET", ownKey, "after"}
      };
      out.command("SET", ownKey, "untouched");
      operation.extra = 2L + group(out, commands.length, FAILING, ownKey, i -> commands[i]);
      out.command("GET", ownKey);
    }

    @Override
    public Step onReply(Operation operation, ReplyReader reply, long nowNanos, RespWriter out) {
      if (reply.isError() && (operation.type() == GROUP || !reply.text().contains("WRONGTYPE"))) {
        operation.noteError(reply.text());
      }
      if (++operation.stage < operation.extra) {
        operation.value = operation.stage == 1 ? reply.longOr(-1) : operation.value;
        return Step.AWAIT;
      }
      if (operation.error() != null) {
        return Step.UNKNOWN;
      }
      int weight = operation.measuredCount();
      if (operation.type() == GROUP) {
        long first = via == Via.PIPELINE ? operation.value : reply.next().longOr(-1);
        while (reply.hasNext()) {
          reply.next();
        }
        interleaved.add(reply.longOr(-1) - first == size - 1 ? 0 : weight, weight);
      } else {
        rolledBack.add(reply.text().equals("untouched") ? weight : 0, weight);
        wentOn.add(reply.text().equals("after") ? weight : 0, weight);
      }
      return Step.OK;
    }

    @Override
    public void abandon(Operation operation, long nowNanos) {}

    /**
     * Writes some commands, or the script that does the same, and returns the replies to expect.
     */
    private int group(
        RespWriter out, int count, String script, String key, Function<Integer, Object[]> command) {
      if (via == Via.SCRIPT) {
        out.command("EVAL", script, 1, key, count);
        return 1;
      }
      if (via == Via.TRANSACTION) {
        out.command("MULTI");
      }
      for (int i = 0; i < count; i++) {
        out.command(command.apply(i));
      }
      if (via == Via.TRANSACTION) {
        out.command("EXEC");
      }
      return via == Via.TRANSACTION ? count + 2 : count;
    }
  }
}
