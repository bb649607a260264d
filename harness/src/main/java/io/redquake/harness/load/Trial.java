package io.redquake.harness.load;

import io.redquake.protocol.resp.RespException;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Tries each operation once, so that a refusal is never timed as if it were work. */
final class Trial {
  private Trial() {}

  static void run(
      Mix mix,
      Actor[] actors,
      Session session,
      boolean onCluster,
      BiConsumer<String, RespWriter> clusterLimits,
      LongSupplier clock) {
    for (Mix.Kind kind : mix.kinds()) {
      Operation operation = new InFlight();
      operation.start(kind.type(), clock.getAsLong(), false);
      String name = kind.name().fullName();
      Consumer<RespWriter> withinLimits = request -> clusterLimits.accept(name, request);
      Consumer<RespWriter> inspect =
          onCluster ? withinLimits.andThen(new SlotCheck(name, session)::add) : _ -> {};
      Step step = perform(actors[kind.member()], operation, session, inspect, clock);
      if (step != Step.OK && step != Step.FAILED_AS_EXPECTED) {
        throw new RunException(
            "The operation "
                + name
                + " failed when it was tried before the run: "
                + Objects.requireNonNullElse(operation.error(), "an unexpected reply"));
      }
    }
  }

  private static Step perform(
      Actor actor,
      Operation operation,
      Session session,
      Consumer<RespWriter> inspect,
      LongSupplier clock) {
    RespWriter out = new RespWriter();
    actor.begin(operation, out);
    Step step = Step.WROTE_MORE;
    try {
      while (step == Step.AWAIT || step == Step.WROTE_MORE) {
        if (step == Step.WROTE_MORE) {
          inspect.accept(out);
          session.send(out);
          out.clear();
        }
        step = actor.onReply(operation, session.receive(), clock.getAsLong(), out);
      }
      return step;
    } catch (RespException e) {
      operation.noteError(String.valueOf(e.getMessage()));
      return Step.UNKNOWN;
    }
  }
}
