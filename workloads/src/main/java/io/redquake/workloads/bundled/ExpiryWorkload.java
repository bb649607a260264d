package io.redquake.workloads.bundled;

import static io.redquake.workloads.api.OperationType.pipelined;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.api.Demand;
import io.redquake.workloads.api.Figure;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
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
import io.redquake.workloads.kit.Rng;
import io.redquake.workloads.kit.Sequence;
import io.redquake.workloads.kit.Tolerance;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.ArrayList;
import java.util.List;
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

  /** A server frees a key some time after it has expired. */
  private static final int LINGER_MILLIS = 1_000;

  /** Kinds of entry. One that outlived its TTL has its write's times, as an absence does. */
  private static final int GONE_EARLY = 0;

  private static final int OUTLIVED = 1;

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
      long sentNanos,
      long ackedNanos) {}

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
  public long estimatedGrowthBytes(Session session, Demand demand) {
    return (long)
        ((writesKept(partOf(demand, "set")) + burstSize * (1 + writesKept(partOf(demand, "burst"))))
            * keyBytes(Long.BYTES));
  }

  /** How many writes have their keys on the server at once. */
  private double writesKept(Demand writes) {
    return Math.min(
        writes.operations(), writes.peakPerSecond() * (ttlMillis.max() + LINGER_MILLIS) / 1_000);
  }

  @Override
  protected Call begin(String operation, Client client) {
    if (operation.equals("get")) {
      List<Mortal> watched = watchedByThread.get(client.thread());
      return new Get(
          client, watched.isEmpty() ? null : watched.get(client.rng().below(watched.size())));
    }
    return operation.equals("set") ? new Write(client, null, 0) : new AskTime(client);
  }

  @Override
  protected void judge(Review review) {
    Absences.judge(review, history, this::keyOf, read -> read.kind == OUTLIVED);
    history.forEach(
        review.budget(),
        read -> {
          // MIGRATE sends the time that is left, so a key lives longer by the time its move takes.
          if (read.kind == OUTLIVED
              && !review.mayHaveMoved(Absences.writeSentNanos(read), read.endNanos)) {
            check.violation(() -> outlived(read));
          }
        });
  }

  @Override
  public List<Figure> figures() {
    return Ratio.figures(alive, dead);
  }

  private Proof outlived(Entry read) {
    String key = keyOf(read.key);
    String ttl = ttlOf(read.key / burstSize) + " ms";
    long ageNanos = Absences.ageNanos(read);
    return new Proof(
        "%s could be read %s after it was set for %s".formatted(key, Proof.time(ageNanos), ttl),
        new Witness(
            "writer",
            "set " + key + " for " + ttl,
            Absences.writeSentNanos(read),
            read.startNanos - ageNanos),
        new Witness(Entry.who(read.connection), "read its value", read.startNanos, read.endNanos));
  }

  /** A write's TTL follows from its number, so that a history need not hold it. */
  private long ttlOf(long number) {
    return ttlMillis.pick(new Rng(context.seed() + number, -1));
  }

  private String keyOf(long id) {
    return keyOf(id / burstSize, (int) (id % burstSize));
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

    AskTime(Client client) {
      super(client);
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
      return then(new Write(client, this, seconds * 1_000 + micros / 1_000 + ttlOf(number)));
    }
  }

  /** One key with a TTL from now or, after {@code time}, a burst of them with one instant. */
  private final class Write extends Call {
    private final long number;
    private final long ttl;
    private final @Nullable AskTime time;
    private final long instantMillis;
    private final int keys;

    Write(Client client, @Nullable AskTime time, long instantMillis) {
      super(client);
      number = time == null ? numbers.next(client) : time.number;
      ttl = ttlOf(number);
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
      if (time != null && operation().redirected()) {
        // The instant may be on another node's clock.
        return unjudged();
      }
      Call from = time == null ? this : time;
      long earliestNanos = from.sentNanos() + tolerance.shortestNanos(ttl);
      long latestNanos = from.nowNanos() + tolerance.longestNanos(ttl);

      for (int i = Math.min(keys, WATCHED_KEYS_PER_BURST); i > 0; i--) {
        int member = client.rng().below(keys);
        watch(
            client,
            new Mortal(number, member, ttl, earliestNanos, latestNanos, sentNanos(), nowNanos()),
            nowNanos());
      }
      return unjudged();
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
      return mortal == null ? unjudged() : judge(mortal, !reply.isNull());
    }

    private Step judge(Mortal key, boolean isThere) {
      boolean mustLive = nowNanos() < key.earliestNanos;
      boolean mustBeGone = sentNanos() > key.latestNanos && !operation().redirected();
      alive.count(operation(), mustLive);
      dead.count(operation(), mustBeGone);
      if (isThere ? mustBeGone : mustLive) {
        Entry read =
            entry(key.number * burstSize + key.member, isThere ? OUTLIVED : GONE_EARLY, Outcome.OK);
        client.recorder().add(Absences.since(read, key.sentNanos, key.ackedNanos));
      }
      // Around its time a key may or may not be there.
      return mustLive || mustBeGone ? Step.OK : unjudged();
    }
  }
}
