package io.redquake.workloads.bundled;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.api.Figure;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.Proof;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.check.Timeline;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.kit.Call;
import io.redquake.workloads.kit.CallWorkload;
import io.redquake.workloads.kit.Client;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Ratio;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.kit.Routine;
import io.redquake.workloads.kit.RoutineCall;
import io.redquake.workloads.kit.Tolerance;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;

/**
 * A fixed-window limiter in Lua. Each reply has the request's place in its window and the time that
 * the window has left, which bounds the window's end on the run's clock. Two requests with the same
 * place must be in windows that end a whole window apart; so no window admits more than its limit.
 */
public final class RateLimitWorkload extends CallWorkload {
  /** KEYS: the counter. ARGV: the window in milliseconds, the limit. */
  private static final String ADMIT =
      """
      local count = redis.call('INCR', KEYS[1])
      if count == 1 then
        redis.call('PEXPIRE', KEYS[1], ARGV[1])
      end
      return {count <= tonumber(ARGV[2]) and 1 or 0, count, redis.call('PTTL', KEYS[1])}
      """;

  private static final long NO_TTL = -1;

  public static final class Provider extends NamedProvider {
    public Provider() {
      super(
          "rate-limit",
          "INCR and EXPIRE in Lua; no window admits too many, no counter lacks a TTL");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      KeyChoice keys = KeyChoice.read(parameters, "keys", 100, KeyChoice.Distribution.UNIFORM);
      int limit = parameters.get("limit", Type.integer(1, 1_000_000_000), 100);
      Tolerance tolerance = Tolerance.read(parameters);
      long windowMillis = tolerance.readTtlMillis(parameters, "window", Duration.ofSeconds(1));
      Routine.Via via = parameters.get("via", Type.choice(Routine.Via.class), Routine.Via.FUNCTION);
      return context -> new RateLimitWorkload(context, keys, limit, windowMillis, via, tolerance);
    }
  }

  private final int keys;
  private final int limit;
  private final long windowMillis;
  private final Tolerance tolerance;
  private final Routine admit;
  private final Ratio admitted = Ratio.percent("requests admitted");

  private RateLimitWorkload(
      WorkloadContext context,
      KeyChoice keys,
      int limit,
      long windowMillis,
      Routine.Via via,
      Tolerance tolerance) {
    super(
        context,
        List.of(OperationType.pipelined("request", 1)),
        keys,
        "windows",
        "no window admitted too many, and every counter had a TTL");
    this.keys = keys.count();
    this.limit = limit;
    this.windowMillis = windowMillis;
    this.tolerance = tolerance;
    admit = Routine.of(via, context, ADMIT);
  }

  @Override
  public void prepare(Session session) {
    admit.load(session);
  }

  @Override
  protected Call begin(String operation, Client client) {
    return new Request(client, client.picker().next(true));
  }

  @Override
  protected void readFinal(Session session) {
    finalReads(session).requireTtls(keys, this::key);
  }

  @Override
  protected void judge(Review review) {
    history.forEachKey(review.budget(), admissions -> checkWindows(review, admissions));
  }

  @Override
  public List<Figure> figures() {
    return Ratio.figures(admitted);
  }

  @Override
  public void cleanUp(Session session) {
    admit.unload(session);
  }

  /** An entry's value is the request's place, and its extra the milliseconds left. */
  private void checkWindows(Review review, KeyHistory admissions) {
    IntToLongFunction left = i -> TimeUnit.MILLISECONDS.toNanos(admissions.extra(i));
    Long2IntOpenHashMap latestAtPlace = new Long2IntOpenHashMap();
    latestAtPlace.defaultReturnValue(-1);
    for (int later :
        Timeline.sorted(
            admissions.size(), _ -> true, i -> admissions.start(i) + left.applyAsLong(i))) {
      int earlier = latestAtPlace.put(admissions.value(later), later);
      if (earlier < 0) {
        continue;
      }
      long shift = left.applyAsLong(later) - left.applyAsLong(earlier);
      long mostApartNanos =
          Math.max(
              admissions.end(later) + shift - admissions.start(earlier),
              admissions.end(earlier) - shift - admissions.start(later));
      if (mostApartNanos < tolerance.shortestNanos(windowMillis)
          && !review.rollbacks().maySeparate(admissions, earlier, later)) {
        check.violationUnlessEvicted(() -> admittedTwice(admissions, earlier, later));
      }
    }
  }

  private Proof admittedTwice(KeyHistory admissions, int earlier, int later) {
    IntFunction<Witness> witness =
        i ->
            admissions.witness(
                i,
                "admitted as number %d, with %d ms left"
                    .formatted(admissions.value(i), admissions.extra(i)));
    return new Proof(
        "%s admitted two requests as number %d within one window of %d ms"
            .formatted(key(admissions.key()), admissions.value(later), windowMillis),
        witness.apply(earlier),
        witness.apply(later));
  }

  private final class Request extends RoutineCall {
    private final int number;

    Request(Client client, int number) {
      super(client, admit, 1, key(number), windowMillis, limit);
      this.number = number;
    }

    @Override
    protected String describe() {
      return "the limiter of " + key(number);
    }

    @Override
    protected Step answered(ReplyReader reply) {
      boolean isAdmitted = Replies.integer(Replies.array(reply, 3).next()) == 1;
      long place = Replies.integer(reply.next());
      long leftMillis = Replies.integer(reply.next());
      Replies.require(place > 0 && isAdmitted == (place <= limit));
      admitted.count(operation(), isAdmitted);
      if (leftMillis == NO_TTL) {
        check.violation(() -> proof("found its counter at " + place + " without a TTL"));
      } else if (TimeUnit.MILLISECONDS.toNanos(leftMillis) > tolerance.longestNanos(windowMillis)) {
        check.violation(() -> proof("had " + leftMillis + " ms left, more than a window"));
      } else if (isAdmitted && leftMillis >= 0) {
        record(number, 0, Outcome.OK, place, leftMillis);
      }
      return Step.OK;
    }
  }
}
