package io.redquake.workloads.custom;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.kit.Errors;
import io.redquake.workloads.kit.Routine;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Requests that are ready to be sent, with their prefixes on, and the judging of their replies. */
final class Program {
  /** Bits of {@link Operation#extra}: how the replies so far went. */
  private static final long HAD_EFFECT = 1;

  private static final long FAILED = 2;
  private static final long FAILED_AS_EXPECTED = 4;
  private static final long SENT_SOURCE = 8;

  private static final String EXEC_ABORT = "EXECABORT";

  /** Hears of a reply that was not as expected. */
  interface Mismatches {
    void add(Operation operation, String sentence);
  }

  private final String prefix;
  private final Request[] requests;
  private final Template template;
  private final @Nullable Routine routine;

  /** By request: whether its reply is its own result, which is not so between MULTI and EXEC. */
  private final boolean[] runsAtOnce;

  /** For an EXEC, the place of its first queued request; or else -1. */
  private final int[] firstQueued;

  private final boolean judges;
  private final boolean isPlain;

  /** Whether it is more than one command, script or transaction. */
  private final boolean isBatch;

  Program(List<Request> requests, WorkloadContext context) {
    prefix = context.keyPrefix();
    this.requests = requests.toArray(Request[]::new);
    Lua lua = requests.getFirst().lua();
    routine = lua == null ? null : lua.routine(context);
    Template.Builder builder = new Template.Builder(prefix);
    runsAtOnce = new boolean[requests.size()];
    firstQueued = new int[requests.size()];
    for (int i = 0, multi = -1; i < requests.size(); i++) {
      Request request = requests.get(i);
      builder = lua == null ? builder.command(request.words()) : builder.arguments(request.words());
      firstQueued[i] = request.name().equals("EXEC") ? multi + 1 : -1;
      multi = request.name().equals("MULTI") ? i : multi;
      runsAtOnce[i] = multi < 0 || firstQueued[i] >= 0;
      multi = request.name().equals("EXEC") || request.name().equals("DISCARD") ? -1 : multi;
    }
    template = builder.build();
    judges = requests.stream().anyMatch(request -> request.expectation().judgesReplies());
    isPlain = requests.size() == 1 && !judges;
    isBatch = IntStream.range(0, requests.size()).filter(i -> runsAtOnce[i]).count() > 1;
  }

  int commands() {
    return requests.length;
  }

  boolean judgesReplies() {
    return judges;
  }

  void load(Session session) {
    if (routine != null) {
      routine.load(session);
    }
  }

  void unload(Session session) {
    if (routine != null) {
      routine.unload(session);
    }
  }

  /** Writes the commands. If they are needed later, the draws are kept with the operation. */
  void begin(Operation operation, long[] draws, RespWriter out) {
    operation.stage = 0;
    operation.extra = 0;
    if (judges || routine != null) {
      if (operation.state instanceof long[] kept && kept.length == draws.length) {
        System.arraycopy(draws, 0, kept, 0, draws.length);
      } else {
        operation.state = draws.clone();
      }
    }
    write(draws, out, false);
  }

  Step onReply(Operation operation, ReplyReader reply, RespWriter out, Mismatches mismatches) {
    return isPlain && !reply.isError() && operation.stage == 0
        ? Step.OK
        : onAnyReply(operation, reply, out, mismatches);
  }

  private Step onAnyReply(
      Operation operation, ReplyReader reply, RespWriter out, Mismatches mismatches) {
    int place = operation.stage++;
    if (place < 0) {
      return Step.AWAIT;
    }
    if (routine != null && (operation.extra & SENT_SOURCE) == 0 && routine.isMissing(reply)) {
      operation.extra = SENT_SOURCE;
      operation.stage = 1 - write(drawsOf(operation), out, true);
      return Step.WROTE_MORE;
    }
    if (reply.isError()) {
      takeError(operation, place, reply.text());
    } else if (runsAtOnce[place]) {
      takeResult(operation, place, reply, mismatches);
    }
    if (operation.stage < requests.length) {
      return Step.AWAIT;
    }
    if ((operation.extra & FAILED) != 0) {
      return (operation.extra & HAD_EFFECT) != 0 ? Step.UNKNOWN : Step.FAILED;
    }
    return (operation.extra & FAILED_AS_EXPECTED) != 0 ? Step.FAILED_AS_EXPECTED : Step.OK;
  }

  private void takeResult(
      Operation operation, int place, ReplyReader value, Mismatches mismatches) {
    boolean isExec = firstQueued[place] >= 0;
    // A transaction that WATCH aborted is no error, but an invariant must not count it as done.
    operation.extra |= isExec && value.isNull() ? FAILED_AS_EXPECTED : HAD_EFFECT;
    if (requests[place].expectation().judgesReplies()) {
      judge(operation, place, isExec ? value.copy() : value, mismatches);
    }
    if (isExec && value.elements() == place - firstQueued[place]) {
      for (int queued = firstQueued[place]; queued < place; queued++) {
        boolean isJudged = requests[queued].expectation().judgesReplies();
        ReplyReader result = isJudged ? value.nextDetached() : value.next();
        if (result.isError()) {
          takeError(operation, queued, result.text());
        } else if (isJudged) {
          judge(operation, queued, result, mismatches);
        } else {
          result.skipElements();
        }
      }
    }
  }

  private void takeError(Operation operation, int place, String error) {
    boolean followsExpected =
        error.startsWith(EXEC_ABORT) && (operation.extra & FAILED_AS_EXPECTED) != 0;
    if (followsExpected || requests[place].expectation().accepts(error)) {
      operation.extra |= FAILED_AS_EXPECTED;
    } else {
      operation.extra |= FAILED;
      operation.noteError(error);
    }
    boolean isLua =
        routine != null
            || requests[place].name().startsWith("EVAL")
            || requests[place].name().startsWith("FCALL");
    if (runsAtOnce[place]
        && (isLua ? Errors.scriptMayHaveHappened(error) : Errors.commandMayHaveHappened(error))) {
      operation.extra |= HAD_EFFECT;
    }
  }

  private void judge(Operation operation, int place, ReplyReader value, Mismatches mismatches) {
    // After a command has failed, or run out of its turn, the user's reasoning no longer holds.
    if ((operation.extra & FAILED) != 0 || (isBatch && operation.redirected())) {
      return;
    }
    long[] draws = drawsOf(operation);
    String unmet = requests[place].expectation().unmet(value, word -> word.render(prefix, draws));
    if (unmet != null) {
      mismatches.add(
          operation,
          "%s returned %s; expected %s"
              .formatted(
                  requests[place].show(prefix, draws), Expectation.show(value.rewind()), unmet));
    }
  }

  private int write(long[] draws, RespWriter out, boolean withSource) {
    int commands = requests.length;
    if (routine != null) {
      int keys = requests[0].luaKeys();
      commands = routine.writeHead(out, keys, requests[0].words().size() - keys, withSource);
    }
    template.write(out, draws);
    return commands;
  }

  private static long[] drawsOf(Operation operation) {
    return (long[]) Objects.requireNonNull(operation.state);
  }
}
