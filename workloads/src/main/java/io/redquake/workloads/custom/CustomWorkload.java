package io.redquake.workloads.custom;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.api.Demand;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.Check;
import io.redquake.workloads.check.Proof;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.kit.KeyPlaces;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Rng;
import io.redquake.workloads.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A user's own workload: one operation, with preload steps, expected replies and invariants. */
public final class CustomWorkload implements Workload {
  private static final int WINDOW_COMMANDS = 1_000;
  private static final int WINDOW_BYTES = 256 * 1024;

  public static final class Provider extends NamedProvider {
    public Provider() {
      super("custom", "Your own commands, transaction, script or function: an entry without 'use'");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      CustomSettings settings = CustomSettings.read(parameters);
      return context -> new CustomWorkload(settings, context);
    }
  }

  /** What the connections of one thread share. */
  private static final class Lane {
    final LongSupplier[] sources;
    final long[] draws;
    long succeeded;
    long failedAsExpected;
    long unknown;

    Lane(LongSupplier[] sources) {
      this.sources = sources;
      draws = new long[sources.length];
    }

    long[] draw() {
      for (int place = Variables.FIRST_OWN; place < draws.length; place++) {
        draws[place] = sources[place].getAsLong();
      }
      return draws;
    }
  }

  private record Mismatch(Proof proof, long nanos) {}

  private final CustomSettings settings;
  private final WorkloadContext context;
  private final MemoryUse memoryUse;
  private final List<Lane> lanes = new ArrayList<>();
  private final AtomicReference<@Nullable Mismatch> wrongReply = new AtomicReference<>();
  private final AtomicReference<@Nullable Mismatch> brokenInvariant = new AtomicReference<>();
  private final Check invariant;
  private final List<Program> invariants = new ArrayList<>();
  private @Nullable Program operation;
  private boolean finalStateWasRead;

  private CustomWorkload(CustomSettings settings, WorkloadContext context) {
    this.settings = settings;
    this.context = context;
    memoryUse = new MemoryUse(context.keyPrefix(), context.connections());
    invariant = new Check(context.name(), "invariant", "the invariant held at the end");
    Function<Rng, LongSupplier[]> sources = settings.variables().start();
    for (int thread = 0; thread <= context.threads(); thread++) {
      lanes.add(new Lane(sources.apply(new Rng(context.seed(), thread))));
    }
  }

  @Override
  public List<OperationType> operations() {
    return List.of(new OperationType(context.name(), 1, settings.exclusive(), settings.readOnly()));
  }

  @Override
  public long estimatedBytes() {
    return (long) settings.preload().stream().mapToDouble(memoryUse::of).sum();
  }

  @Override
  public long estimatedGrowthBytes(Session session, Demand demand) {
    if (!KeyPlaces.areKnown(session)) {
      return 0;
    }
    CommandFacts facts = facts(session);
    return (long)
        settings.operation().stream()
            .mapToDouble(request -> memoryUse.of(request, demand.operations(), facts))
            .sum();
  }

  @Override
  public List<String> disruptions(Session session) {
    CommandFacts facts = facts(session);
    if (!KeyPlaces.areKnown(session)) {
      return List.of(
          context.name()
              + ": the server denies COMMAND, so nothing shows that its commands are safe");
    }
    return settings
        .allRequests()
        .flatMap(request ->
            facts
                .harmOf(prefixed(request, facts))
                .map(harm -> request.origin() + ": " + harm)
                .stream())
        .distinct()
        .toList();
  }

  @Override
  public void prepare(Session session) {
    CommandFacts facts = facts(session);
    if (settings.prefixKeys()
        && settings.allRequests().anyMatch(request -> request.lua() == null)
        && !KeyPlaces.areKnown(session)) {
      throw new RunException(
          "The server denies COMMAND GETKEYS, so the keys of %s cannot be found. Begin each with ${prefix}, and set 'prefix-keys: no'."
              .formatted(context.name()));
    }
    Function<List<Request>, Program> compile =
        requests ->
            new Program(requests.stream().map(each -> prefixed(each, facts)).toList(), context);
    operation = compile.apply(settings.operation());
    operation.load(session);
    settings.invariants().forEach(chore -> invariants.add(compile.apply(chore.requests())));
    for (CustomSettings.Chore step : settings.preload()) {
      Consumer<String> stop =
          problem -> {
            throw new RunException(
                "The preload at %s failed: %s"
                    .formatted(step.requests().getFirst().origin(), problem));
          };
      run(
          session,
          step,
          compile.apply(step.requests()),
          (_, sentence) -> stop.accept(sentence),
          stop);
    }
  }

  @Override
  public Actor newActor(int thread, int connection) {
    return new CustomActor(Objects.requireNonNull(operation), lanes.get(thread), connection);
  }

  @Override
  public void readFinalState(Session session) {
    long[] draws = lanes.getLast().draws;
    draws[Variables.SUCCEEDED] = lanes.stream().mapToLong(lane -> lane.succeeded).sum();
    draws[Variables.ATTEMPTED] = answered() + lanes.stream().mapToLong(lane -> lane.unknown).sum();
    for (int i = 0; i < invariants.size(); i++) {
      run(
          session,
          settings.invariants().get(i),
          invariants.get(i),
          (read, sentence) -> note(brokenInvariant, Entry.FINAL_READ, read, sentence),
          error -> invariant.undecided("the invariant could not be read (" + error + ")"));
    }
    finalStateWasRead = true;
  }

  @Override
  public List<CheckResult> check(CheckContext run) {
    List<CheckResult> results = new ArrayList<>();
    if (operation != null && operation.judgesReplies()) {
      Check replies = new Check(context.name(), "replies", "every reply was as expected");
      replies.judged(answered());
      results.add(replies.conclude(run, review -> judge(review, wrongReply.get())));
    }
    if (!settings.invariants().isEmpty()) {
      invariant.judged(answered());
      results.add(
          invariant.conclude(
              run,
              review -> {
                review.needFinalRead(finalStateWasRead);
                judge(review, brokenInvariant.get());
              }));
    }
    return results;
  }

  @Override
  public void cleanUp(Session session) {
    if (operation != null) {
      operation.unload(session);
    }
  }

  /**
   * Nothing tells which writes a user's condition rests on, so any allowed rollback may explain it.
   */
  private static void judge(Review review, @Nullable Mismatch mismatch) {
    if (mismatch == null) {
      return;
    }
    if (review.rollbacks().excuse(Long.MIN_VALUE, mismatch.nanos, mismatch.nanos)) {
      review
          .check()
          .undecided(
              mismatch.proof.sentence() + ", but the scenario allows a loss that may explain it");
    } else {
      review.check().violationUnlessEvicted(mismatch::proof);
    }
  }

  private long answered() {
    return lanes.stream().mapToLong(lane -> lane.succeeded + lane.failedAsExpected).sum();
  }

  private void note(
      AtomicReference<@Nullable Mismatch> first,
      int connection,
      Operation operation,
      String sentence) {
    if (first.get() == null) {
      long nowNanos = context.clockNanos().getAsLong();
      Witness witness =
          new Witness(Entry.who(connection), sentence, operation.sentNanos(), nowNanos);
      first.compareAndSet(null, new Mismatch(new Proof(sentence, witness), nowNanos));
    }
  }

  private CommandFacts facts(Session session) {
    return new CommandFacts(session, context.keyPrefix(), sample());
  }

  /** A draw from variables of its own, so that it uses up no unique number. */
  private long[] sample() {
    return new Lane(settings.variables().start().apply(new Rng(context.seed(), -1))).draw();
  }

  private Request prefixed(Request request, CommandFacts facts) {
    return settings.prefixKeys() ? request.withPrefixAt(facts.keyPlaces(request)) : request;
  }

  /** Runs all rounds of a step, pipelined in windows of bounded size. */
  private void run(
      Session session,
      CustomSettings.Chore chore,
      Program program,
      Program.Mismatches mismatches,
      Consumer<String> onError) {
    program.load(session);
    RespWriter out = new RespWriter();
    List<Operation> window = new ArrayList<>();
    for (long round = 0; round < chore.rounds(); window.clear(), out.clear()) {
      while (round < chore.rounds()
          && window.size() * program.commands() < WINDOW_COMMANDS
          && out.size() < WINDOW_BYTES) {
        long[] draws = lanes.getLast().draw();
        chore.fill(round++, settings.variables(), draws);
        window.add(new Operation());
        window.getLast().start(0, context.clockNanos().getAsLong(), false);
        program.begin(window.getLast(), draws, out);
      }
      session.send(out);
      for (Operation each : window) {
        Step step = Step.AWAIT;
        while (step == Step.AWAIT) {
          step = program.onReply(each, session.receive(), out, mismatches);
        }
        if (step != Step.OK && step != Step.FAILED_AS_EXPECTED) {
          onError.accept(Objects.requireNonNullElse(each.error(), "the server dropped the script"));
        }
      }
    }
  }

  private final class CustomActor implements Actor, Program.Mismatches {
    private final Program program;
    private final Lane lane;
    private final int connection;

    CustomActor(Program program, Lane lane, int connection) {
      this.program = program;
      this.lane = lane;
      this.connection = connection;
    }

    @Override
    public void begin(Operation operation, RespWriter out) {
      lane.draws[Variables.CONNECTION] = connection;
      program.begin(operation, lane.draw(), out);
    }

    @Override
    public Step onReply(Operation operation, ReplyReader reply, long nowNanos, RespWriter out) {
      Step step = program.onReply(operation, reply, out, this);
      if (step == Step.OK) {
        lane.succeeded++;
      } else if (step == Step.FAILED_AS_EXPECTED) {
        lane.failedAsExpected++;
      } else if (step == Step.UNKNOWN) {
        lane.unknown++;
      }
      return step;
    }

    @Override
    public void abandon(Operation operation, long nowNanos) {
      lane.unknown++;
    }

    @Override
    public void add(Operation operation, String sentence) {
      note(wrongReply, connection, operation, sentence);
    }
  }
}
