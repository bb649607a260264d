package example;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.api.CheckResult.Outcome;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.kit.Errors;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/** Draws numbered tickets, and checks that no number is given out twice. */
public final class Tickets implements Workload {
  /** Listed in META-INF/services, which makes {@code use: tickets} known to scenarios. */
  public static final class Provider extends NamedProvider {
    public Provider() {
      super("tickets", "Draws tickets; no number is given out twice");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      String queue = parameters.get("queue", Type.TEXT, "main");
      return context -> new Tickets(context.name(), context.keyPrefix() + queue);
    }
  }

  private final String name;
  private final String key;
  private final BitSet drawn = new BitSet();
  private long twice;

  private Tickets(String name, String key) {
    this.name = name;
    this.key = key;
  }

  @Override
  public List<OperationType> operations() {
    return List.of(OperationType.pipelined("draw", 1));
  }

  @Override
  public void prepare(Session session) {
    session.call("SET", key, 0);
  }

  @Override
  public Actor newActor(int thread, int connection) {
    return new Actor() {
      @Override
      public void begin(Operation operation, RespWriter out) {
        out.command("INCR", key);
      }

      @Override
      public Step onReply(Operation operation, ReplyReader reply, long nowNanos, RespWriter out) {
        if (reply.isError()) {
          return Errors.ending(operation, reply);
        }
        note(Math.toIntExact(reply.longOr(0)));
        return Step.OK;
      }

      @Override
      public void abandon(Operation operation, long nowNanos) {
        // Its number may have been drawn, and then nobody gets it. That is allowed.
      }
    };
  }

  @Override
  public synchronized List<CheckResult> check(CheckContext context) {
    // A check that has seen nothing proves nothing.
    Outcome outcome =
        twice > 0 ? Outcome.INVALID : drawn.isEmpty() ? Outcome.UNKNOWN : Outcome.VALID;
    String sentence = twice + " tickets were given out twice.";
    long judged = drawn.cardinality() + twice;
    return List.of(new CheckResult(name + ": unique", outcome, sentence, judged, List.of(), null));
  }

  private synchronized void note(int ticket) {
    twice += drawn.get(ticket) ? 1 : 0;
    drawn.set(ticket);
  }
}
