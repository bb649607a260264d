package io.redquake.workloads;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.protocol.resp.ReplyFramer;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.api.WorkloadProvider;
import io.redquake.workloads.settings.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A small driver for tests: one thread that takes turns over blocking connections. It can lose a
 * connection's replies, hold its commands back to land later, and alter replies.
 */
public final class Drive implements AutoCloseable {
  public static final int CONNECTIONS = 6;
  private static final int THREADS = 2;
  private static final int PIPELINE = 3;
  private static final AtomicInteger RUNS = new AtomicInteger();

  public final Workload workload;
  public final String prefix;
  public final Map<Step, Integer> steps = new EnumMap<>(Step.class);
  public final Set<String> errors = new TreeSet<>();

  private final Random random;
  private final long originNanos = System.nanoTime();
  private final List<Actor> actors = new ArrayList<>();
  private final List<Wire> wires = new ArrayList<>();
  private final List<Runnable> lateWrites = new ArrayList<>();
  private final List<CheckContext.Outage> outages = new ArrayList<>();
  private final List<CheckContext.Outage> moves = new ArrayList<>();
  private int port;
  private boolean resp3;
  private boolean backwards;
  private double breakShare;
  private UnaryOperator<String> tamper;

  public Drive(String name, Map<String, ?> parameters, int port, Path folder) {
    this(name, Settings.of(parameters), port, folder);
  }

  public Drive(String name, Settings settings, int port, Path folder) {
    this(name, settings, port, folder, "t" + RUNS.incrementAndGet() + ":");
  }

  public Drive(String name, Settings settings, int port, Path folder, String prefix) {
    this.prefix = prefix;
    this.port = port;
    random = new Random(name.hashCode());
    try {
      Path own = Files.createTempDirectory(folder, name);
      WorkloadContext context =
          new WorkloadContext(name, prefix, 7, THREADS, CONNECTIONS, PIPELINE, own, this::now);
      workload = settings.readWhole(provider(name)::configure).apply(context);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try (Wire wire = new Wire(port)) {
      workload.prepare(wire);
    }
    for (int i = 0; i < CONNECTIONS; i++) {
      actors.add(workload.newActor(i % THREADS, i));
      wires.add(new Wire(port));
    }
  }

  public static List<WorkloadProvider> providers() {
    return ServiceLoader.load(WorkloadProvider.class).stream().map(each -> each.get()).toList();
  }

  public static WorkloadProvider provider(String name) {
    return providers().stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
  }

  public Drive resp3() {
    resp3 = true;
    onEachConnection("HELLO", 3);
    return this;
  }

  public void onEachConnection(Object... command) {
    wires.forEach(wire -> wire.call(command));
  }

  /** In this share of turns a connection is lost; its commands land at once, later or never. */
  public Drive breaking(double share) {
    breakShare = share;
    return this;
  }

  /** As a cluster may: every operation is redirected, and a pair of commands changes places. */
  public Drive redirecting() {
    backwards = true;
    return this;
  }

  /** Declares that keys have been moving between nodes all along. */
  public Drive moved() {
    moves.add(new CheckContext.Outage("reshard", 0, now()));
    return this;
  }

  /** Passes the RESP of each reply's outermost value through {@code change}. */
  public Drive tampering(UnaryOperator<String> change) {
    tamper = change;
    return this;
  }

  /** Runs so many rounds, in each of which every connection takes some operations to their ends. */
  public Drive run(int rounds) {
    for (int round = 0; round < rounds; round++) {
      List<Turn> turns = new ArrayList<>();
      for (int i = 0; i < CONNECTIONS; i++) {
        turns.add(new Turn(i, round * CONNECTIONS + i));
      }
      while (!turns.isEmpty()) {
        Collections.shuffle(turns, random);
        turns.forEach(Turn::send);
        turns.removeIf(Turn::receive);
      }
      if (!lateWrites.isEmpty() && random.nextInt(8) == 0) {
        lateWrites.removeFirst().run();
      }
    }
    return this;
  }

  /** Runs {@code replace}, which gives the port of the server from now on, as an outage. */
  public Drive outage(IntSupplier replace) {
    long startNanos = now();
    port = replace.getAsInt();
    wires.forEach(Wire::close);
    wires.replaceAll(_ -> connect());
    outages.add(new CheckContext.Outage("kill", startNanos, now()));
    return this;
  }

  public CheckResult check() {
    return check(0, false);
  }

  public CheckResult check(long allowedLossNanos, boolean mayHaveEvicted) {
    try (Wire wire = new Wire(port)) {
      workload.readFinalState(wire);
    }
    CheckContext context =
        new CheckContext(
            outages,
            allowedLossNanos,
            mayHaveEvicted,
            "as set",
            Duration.ofMinutes(1),
            Long.MAX_VALUE,
            false,
            moves);
    List<CheckResult> results = workload.check(context);
    return results.stream()
        .filter(result -> result.outcome() != CheckResult.Outcome.VALID)
        .findFirst()
        .orElse(results.getFirst());
  }

  public double figure(String name) {
    return workload.figures().stream()
        .filter(figure -> figure.name().contains(name))
        .findFirst()
        .orElseThrow()
        .value();
  }

  public long now() {
    return System.nanoTime() - originNanos;
  }

  @Override
  public void close() {
    wires.forEach(Wire::close);
    workload.close();
  }

  private Wire connect() {
    Wire wire = new Wire(port);
    if (resp3) {
      wire.call("HELLO", 3);
    }
    return wire;
  }

  /** Every type once, and then by weight. */
  private int pickType(int turn) {
    List<OperationType> types = workload.operations();
    double left = random.nextDouble() * types.stream().mapToDouble(OperationType::weight).sum();
    int type = 0;
    while (type < types.size() - 1 && (left -= types.get(type).weight()) > 0) {
      type++;
    }
    return turn < types.size() ? turn : type;
  }

  private static int countCommands(RespWriter out, int from) {
    ReplyFramer framer = new ReplyFramer();
    int count = 0;
    for (int at = from; at < out.size(); at = framer.findEnd(out.buffer(), at, out.size())) {
      count++;
    }
    return count;
  }

  /** The operations that one connection has in flight in a round. */
  private final class Turn {
    private final int connection;
    private final Actor actor;
    private final Deque<Operation> awaiting = new ArrayDeque<>();
    private final Deque<ReplyReader> early = new ArrayDeque<>();
    private RespWriter out = new RespWriter();
    private RespWriter late;

    Turn(int connection, int number) {
      this.connection = connection;
      actor = actors.get(connection);
      for (int i = 0; i < (backwards ? 1 : PIPELINE); i++) {
        int type = pickType(i == 0 ? number : Integer.MAX_VALUE);
        boolean exclusive = workload.operations().get(type).exclusive();
        if (i == 0 || !exclusive) {
          Operation operation = new Operation();
          operation.start(type, now(), true);
          operation.routed(backwards, false);
          int before = out.size();
          actor.begin(operation, out);
          awaiting.addAll(Collections.nCopies(countCommands(out, before), operation));
        }
        if (exclusive) {
          break;
        }
      }
    }

    void send() {
      Wire wire = wires.get(connection);
      RespWriter commands = out;
      out = new RespWriter();
      if (backwards && awaiting.size() == 2) {
        sendBackwards(wire, commands);
        return;
      }
      if (random.nextDouble() >= breakShare) {
        wire.send(commands);
        return;
      }
      int count = awaiting.size();
      Runnable land =
          () -> {
            try (wire) {
              wire.send(commands);
              IntStream.range(0, count).forEach(_ -> wire.receive());
            } catch (UncheckedIOException serverIsGone) {
              // Then they never land.
            }
          };
      switch (random.nextInt(3)) {
        case 0 -> land.run();
        case 1 -> lateWrites.add(land);
        default -> wire.close();
      }
      new LinkedHashSet<>(awaiting).forEach(operation -> actor.abandon(operation, now()));
      awaiting.clear();
      wires.set(connection, connect());
    }

    private void sendBackwards(Wire wire, RespWriter commands) {
      int split = new ReplyFramer().findEnd(commands.buffer(), 0, commands.size());
      wire.send(new RespWriter().raw(commands.buffer(), split, commands.size() - split));
      early.push(wire.receive().copy());
      late = new RespWriter().raw(commands.buffer(), 0, split);
    }

    /** Takes the replies to what was sent, and says whether all operations have ended. */
    boolean receive() {
      for (int left = awaiting.size(); left > 0; left--) {
        Operation operation = awaiting.removeFirst();
        int before = out.size();
        Step step = actor.onReply(operation, nextReply(), now(), out);
        assertThat(step == Step.AWAIT).isEqualTo(operation.equals(awaiting.peekFirst()));
        assertThat(step == Step.WROTE_MORE).isEqualTo(out.size() > before);
        awaiting.addAll(Collections.nCopies(countCommands(out, before), operation));
        steps.merge(step, 1, Integer::sum);
        if (step == Step.FAILED || step == Step.UNKNOWN) {
          errors.add(operation.error());
        }
      }
      return awaiting.isEmpty();
    }

    private ReplyReader nextReply() {
      if (late != null) {
        wires.get(connection).send(late);
        late = null;
        early.push(wires.get(connection).receive().copy());
      }
      ReplyReader reply = early.isEmpty() ? wires.get(connection).receive() : early.pop();
      if (tamper == null) {
        return reply;
      }
      byte[] bytes =
          tamper.apply(new String(reply.copy().buffer(), ISO_8859_1)).getBytes(ISO_8859_1);
      return new ReplyReader().wrap(bytes, 0, bytes.length);
    }
  }
}
