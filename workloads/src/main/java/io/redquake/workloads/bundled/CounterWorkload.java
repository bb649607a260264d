package io.redquake.workloads.bundled;

import static io.redquake.workloads.api.OperationType.pipelined;

import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.CounterChecker;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.kit.Call;
import io.redquake.workloads.kit.Client;
import io.redquake.workloads.kit.CountingWorkload;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.Mix;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.settings.Settings;
import java.util.List;
import java.util.function.Function;

/** INCR and GET. Every read lies between the increments acknowledged and those attempted. */
public final class CounterWorkload extends CountingWorkload {
  public static final class Provider extends NamedProvider {
    public Provider() {
      super(
          "counter",
          "INCR and reads; each read lies between acknowledged and attempted, no reply twice");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      KeyChoice keys = KeyChoice.read(parameters, "keys", 1_000, KeyChoice.Distribution.UNIFORM);
      List<OperationType> mix = Mix.read(parameters, pipelined("incr", 1), pipelined("get", 1));
      return context -> new CounterWorkload(context, mix, keys);
    }
  }

  private CounterWorkload(WorkloadContext context, List<OperationType> mix, KeyChoice keys) {
    super(
        context,
        mix,
        keys,
        "bounds",
        "every read lay between the increments acknowledged and attempted, and no reply came twice");
  }

  @Override
  protected Call begin(String operation, Client client) {
    boolean raises = operation.equals("incr");
    int number = client.picker().next(raises);
    return raises
        ? new Count(client, number, CounterChecker.INCREMENT, "INCR", key(number))
        : new Count(client, number, CounterChecker.READ, "GET", key(number));
  }

  @Override
  protected void readFinal(Session session) {
    readEachKey(session, CounterChecker.READ, (_, reply) -> Replies.stored(reply, 0));
  }

  @Override
  protected CounterChecker checker(Review review, KeyHistory operations) {
    return new CounterChecker(review, operations, key(operations.key()));
  }
}
