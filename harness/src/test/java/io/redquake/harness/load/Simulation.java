package io.redquake.harness.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.transport.Transport;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyStream;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Interval;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.HdrHistogram.Histogram;

/** One load thread against an echoing server, in virtual time: exact, and with no sleeping. */
final class Simulation implements Transport {
  static final long MILLI = 1_000_000;
  static final long ROUND_TRIP_NANOS = 100_000;
  private static final long WARMUP_START_NANOS = 1_000 * MILLI;

  /** Milliseconds of the measured phase. */
  record Span(long fromMillis, long toMillis) {
    static final Span NEVER = new Span(0, 0);
  }

  private record Delivery(long atNanos, SimulatedLink link, Runnable action) {}

  Span serverStopped = Span.NEVER;
  Span serverDead = Span.NEVER;
  Span generatorStopped = Span.NEVER;
  List<OperationType> types = List.of(OperationType.pipelined("echo", 1));
  int rounds = 1;
  boolean reuseConnections = true;
  long connectNanos = ROUND_TRIP_NANOS;

  final Histogram latency = new Histogram(3);
  final Histogram service = new Histogram(3);
  final Histogram lag = new Histogram(3);
  final List<Interval> intervals = new ArrayList<>();
  long begun;
  long abandoned;
  long commandsReceived;
  long wrongReplies;
  long exclusiveOverlaps;
  int mostInFlight;

  private final LoadPlan plan;
  private final Phases phases;
  private final Queue<Delivery> deliveries = new ArrayDeque<>();
  private final List<SimulatedLink> links = new ArrayList<>();
  private long nowNanos = 100 * MILLI;

  Simulation(LoadPlan plan) {
    this.plan = plan;
    phases = Phases.startingAt(WARMUP_START_NANOS, plan);
  }

  Counts run() throws InterruptedException {
    Mix mix = new Mix(List.of(new Mix.Member("test", 1, new Echoes())));
    List<Actor[]> actors = new ArrayList<>();
    for (int connection = 0; connection < plan.connections(); connection++) {
      actors.add(mix.newActors(0, connection));
    }
    Recorder recorder = new Recorder(plan, types.size(), () -> nowNanos, () -> 0);
    LoadControl control = new LoadControl(1, () -> false);
    control.begin(phases);
    Pacing pacing =
        plan.closedLoop()
            ? new ClosedLoop(mix, recorder, 1)
            : new OpenLoop(mix, recorder, schedule(), 1, phases, plan.timeout().toNanos());
    CompletableFuture<Void> load =
        CompletableFuture.runAsync(() ->
                new LoadThread(
                        control,
                        plan,
                        Destination.of(Endpoint.loopback(1), reuseConnections),
                        this,
                        recorder,
                        actors)
                    .run(_ -> pacing))
            .whenComplete((_, _) -> recorder.finish());
    IntervalCollector collector =
        new IntervalCollector(
            List.of(new IntervalCollector.Source(recorder, plan.closedLoop() ? null : schedule())),
            plan,
            types.size(),
            phases,
            () -> 0);
    while (!collector.isFinished()) {
      collector.collectNext(this::measured);
    }
    load.join();
    control.rethrowFailure();
    return intervals.stream().map(Interval::total).reduce(Counts.NONE, Counts::plus);
  }

  private Schedule schedule() {
    return new Schedule(plan, 0, 1);
  }

  private void measured(
      Interval interval, List<Histogram> latencies, List<Histogram> services, Histogram lags) {
    intervals.add(interval);
    latencies.forEach(latency::add);
    services.forEach(service::add);
    if (lags != null) {
      lag.add(lags);
    }
  }

  @Override
  public Link connect(Endpoint endpoint, Listener listener) {
    SimulatedLink link = new SimulatedLink(listener);
    links.add(link);
    deliveries.add(new Delivery(nowNanos + connectNanos, link, listener::connected));
    return link;
  }

  @Override
  public void poll(long timeoutNanos) {
    long wakeNanos = nowNanos + Math.max(1, timeoutNanos);
    if (!deliveries.isEmpty()) {
      wakeNanos =
          Math.clamp(after(serverStopped, deliveries.element().atNanos), nowNanos, wakeNanos);
    }
    nowNanos = after(generatorStopped, wakeNanos);
    if (after(serverDead, nowNanos) > nowNanos) {
      links.removeIf(link -> link.closed);
      List.copyOf(links).forEach(link -> link.listener.failed("refused"));
    }
    while (!deliveries.isEmpty()
        && after(serverStopped, deliveries.element().atNanos) <= nowNanos) {
      Delivery delivery = deliveries.remove();
      if (!delivery.link.closed) {
        delivery.action.run();
      }
    }
  }

  @Override
  public void close() {}

  /** The span's end for a time within it, and else that time. */
  private long after(Span span, long nanos) {
    long millis = phases.millisIntoMeasure(nanos);
    return millis >= span.fromMillis && millis < span.toMillis
        ? phases.measureStartNanos() + span.toMillis * MILLI
        : nanos;
  }

  private final class SimulatedLink implements Link {
    final Listener listener;
    boolean closed;

    SimulatedLink(Listener listener) {
      this.listener = listener;
    }

    @Override
    public void send(byte[] bytes, int length) {
      ReplyStream commands = new ReplyStream();
      commands.accept(bytes, length);
      RespWriter replies = new RespWriter();
      while (commands.advance()) {
        if (commands.reply().elements() == 1) {
          replies.raw("+PONG\r\n".getBytes(US_ASCII));
        } else {
          commandsReceived++;
          replies.bulk(commands.reply().next().next().copyContent());
        }
      }
      Runnable deliver = () -> listener.received(replies.buffer(), replies.size());
      deliveries.add(new Delivery(nowNanos + ROUND_TRIP_NANOS, this, deliver));
    }

    @Override
    public void close() {
      closed = true;
    }
  }

  private final class Echoes implements Workload {
    @Override
    public List<OperationType> operations() {
      return types;
    }

    @Override
    public void prepare(Session session) {}

    @Override
    public Actor newActor(int thread, int connection) {
      return new Echo();
    }

    @Override
    public List<CheckResult> check(CheckContext context) {
      return List.of();
    }
  }

  private final class Echo implements Actor {
    private int inFlight;
    private boolean exclusiveInFlight;

    @Override
    public void begin(Operation operation, RespWriter out) {
      boolean exclusive = types.get(operation.type()).exclusive();
      exclusiveOverlaps += inFlight > 0 && (exclusive || exclusiveInFlight) ? 1 : 0;
      exclusiveInFlight = exclusive;
      mostInFlight = Math.max(mostInFlight, ++inFlight);
      operation.value = ++begun;
      operation.stage = 0;
      out.command("ECHO", operation.value);
    }

    @Override
    public Step onReply(Operation operation, ReplyReader reply, long atNanos, RespWriter out) {
      wrongReplies += reply.longOr(0) == operation.value ? 0 : 1;
      if (++operation.stage < 1 + operation.value % rounds) {
        out.command("ECHO", operation.value);
        return Step.WROTE_MORE;
      }
      inFlight--;
      return Step.OK;
    }

    @Override
    public void abandon(Operation operation, long atNanos) {
      inFlight--;
      abandoned++;
    }
  }
}
