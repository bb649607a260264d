package io.redquake.workloads.bundled;

import static io.redquake.workloads.api.OperationType.pipelined;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.api.Figure;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.Absences;
import io.redquake.workloads.check.Proof;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.kit.Call;
import io.redquake.workloads.kit.CallWorkload;
import io.redquake.workloads.kit.Client;
import io.redquake.workloads.kit.Command;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.Mix;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Range;
import io.redquake.workloads.kit.Ratio;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.kit.Sequence;
import io.redquake.workloads.kit.Tolerance;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keys that are written once with a TTL and read before and after it ends. A burst gives many keys
 * one instant to expire at, which is the server's TIME plus a TTL.
 */
public final class ExpiryWorkload extends CallWorkload {
  private static final int WATCHED_KEYS_PER_THREAD = 512;
  private static final int WATCHED_KEYS_PER_BURST = 4;

  public static final class Provider extends NamedProvider {
    public Provider() {
      super(
          "expiry",
          "TTLs, also many at one instant; never readable after its time, never gone before");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      Range ttl = parameters.get("ttl", Range.of(Tolerance.TTL_MILLIS), new Range(100, 500));
      int burstSize = parameters.get("burst-size", Type.integer(1, 1_000_000), 200);
      Tolerance tolerance = Tolerance.read(parameters);
      List<OperationType> mix =
          Mix.read(parameters, pipelined("set", 30), pipelined("burst", 0.2), pipelined("get", 70));
      return context -> new ExpiryWorkload(context, mix, ttl, burstSize, tolerance);
    }
  }

  /**
   * A key that was written. It is there until {@code earliestNanos} and gone from {@code
   * latestNanos}.
   */
  private record Mortal(
      long number,
      int member,
      long ttlMillis,
      long earliestNanos,
      long latestNanos,
      Witness write) {}

  private final Range ttlMillis;
  private final int burstSize;
  private final Tolerance tolerance;
  private final Sequence numbers;
  private final List<List<Mortal>> watchedByThread;
  private final Ratio alive = Ratio.percent("reads before the key could expire");
  private final Ratio dead = Ratio.percent("reads after the key had to expire");

  private ExpiryWorkload(
      WorkloadContext context,
      List<OperationType> mix,
      Range ttl,
      int burstSize,
      Tolerance tolerance) {
    super(
        context,
        mix,
        KeyChoice.uniform(1),
        "on time",
        "no key was gone before its time or readable after it, within "
            + Proof.time(tolerance.nanos()));
    this.ttlMillis = ttl;
    this.burstSize = burstSize;
    this.tolerance = tolerance;
    numbers = new Sequence(context);
    watchedByThread =
        Stream.<List<Mortal>>generate(ArrayList::new).limit(context.threads()).toList();
  }

  @Override
  protected Call begin(String operation, Client client) {
    if (operation.equals("get")) {
      List<Mortal> watched = watchedByThread.get(client.thread());
      return new Get(
          client, watched.isEmpty() ? null : watched.get(client.rng().below(watched.size())));
    }
    long ttl = ttlMillis.pick(client.rng());
    return operation.equals("set") ? new Write(client, ttl, null, 0) : new AskTime(client, ttl);
  }

  @Override
  protected void judge(Review review) {
    Absences.judge(review, history, id -> keyOf(id / burstSize, (int) (id % burstSize)));
  }

  @Override
  public List<Figure> figures() {
    return Ratio.figures(alive, dead);
  }

  private String keyOf(long number, int member) {
    return key(number, Integer.toString(member));
  }

  /** Watches a key in the place of one that has been dead for as long as it lived. */
  private void watch(Client client, Mortal mortal, long nowNanos) {
    List<Mortal> watched = watchedByThread.get(client.thread());
    int place = watched.isEmpty() ? -1 : client.rng().below(watched.size());
    if (place >= 0
        && nowNanos - watched.get(place).latestNanos
            > tolerance.longestNanos(watched.get(place).ttlMillis)) {
      watched.set(place, mortal);
    } else if (watched.size() < WATCHED_KEYS_PER_THREAD) {
      watched.add(mortal);
    }
  }

  /** Begins with a command on a key of the burst, so that a cluster asks the node that has it. */
  private final class AskTime extends Call {
    private final long number = numbers.next(client);
    private final long ttl;

    AskTime(Client client, long ttl) {
      super(client);
      this.ttl = ttl;
    }

    @Override
    protected int write(RespWriter out) {
      out.command("EXISTS", keyOf(number, 0)).command("TIME");
      return 2;
    }

    @Override
    protected String describe() {
      return "TIME";
    }

    @Override
    protected Step answered(ReplyReader reply) {
      long seconds = Replies.stored(Replies.array(reply, 2).next(), 0);
      long micros = Replies.stored(reply.next(), 0);
      return then(new Write(client, ttl, this, seconds * 1_000 + micros / 1_000 + ttl));
    }
  }

  /** One key with a TTL from now or, after {@code time}, a burst of them with one instant. */
  private final class Write extends Call {
    private final long number;
    private final long ttl;
    private final @Nullable AskTime time;
    private final long instantMillis;
    private final int keys;

    Write(Client client, long ttl, @Nullable AskTime time, long instantMillis) {
      super(client);
      number = time == null ? numbers.next(client) : time.number;
      this.ttl = ttl;
      this.time = time;
      this.instantMillis = instantMillis;
      keys = time == null ? 1 : burstSize;
    }

    @Override
    protected int write(RespWriter out) {
      for (int i = 0; i < keys; i++) {
        out.command(
            "SET",
            keyOf(number, i),
            number,
            time == null ? "PX" : "PXAT",
            time == null ? ttl : instantMillis);
      }
      return keys;
    }

    @Override
    protected String describe() {
      return "SET";
    }

    @Override
    protected void received(int index, ReplyReader reply) {
      Replies.status(reply);
    }

    @Override
    protected Step answered(ReplyReader reply) {
      Call from = time == null ? this : time;
      long earliestNanos = from.sentNanos() + tolerance.shortestNanos(ttl);
      long latestNanos = from.nowNanos() + tolerance.longestNanos(ttl);
      Witness write = witness("the key for " + ttl + " ms");
      for (int i = Math.min(keys, WATCHED_KEYS_PER_BURST); i > 0; i--) {
        int member = client.rng().below(keys);
        watch(
            client, new Mortal(number, member, ttl, earliestNanos, latestNanos, write), nowNanos());
      }
      return Step.OK;
    }
  }

  /** Reads a watched key or, while there is none, one that is never written. */
  private final class Get extends Command {
    private final @Nullable Mortal mortal;

    Get(Client client, @Nullable Mortal mortal) {
      super(client, "GET", mortal == null ? keyOf(0, 0) : keyOf(mortal.number, mortal.member));
      this.mortal = mortal;
    }

    @Override
    protected Step answered(ReplyReader reply) {
      long found = Replies.stored(reply, 0);
      Replies.require(reply.isNull() || (mortal != null && found == mortal.number));
      if (mortal != null) {
        judge(mortal, !reply.isNull());
      }
      return Step.OK;
    }

    private void judge(Mortal key, boolean isThere) {
      boolean mustLive = nowNanos() < key.earliestNanos;
      boolean mustBeGone = sentNanos() > key.latestNanos;
      // Around its time a key may or may not be there, so such a read is not counted as judged.
      check.judged(mustLive || mustBeGone ? 0 : -1);
      alive.count(operation(), mustLive);
      dead.count(operation(), mustBeGone);
      long ackedNanos = Objects.requireNonNull(key.write.endNanos());
      if (mustLive && !isThere) {
        Entry read = entry(key.number * burstSize + key.member, 0, Outcome.OK);
        client.recorder().add(Absences.since(read, key.write.startNanos(), ackedNanos));
      } else if (mustBeGone && isThere) {
        String sentence =
            "%s could be read %s after it was set for %d ms"
                .formatted(
                    keyOf(key.number, key.member),
                    Proof.time(sentNanos() - ackedNanos),
                    key.ttlMillis);
        check.violation(() -> new Proof(sentence, key.write, witness("returned its value")));
      }
    }
  }
}
