package io.redquake.workloads.bundled;

import static io.redquake.workloads.api.OperationType.pipelined;
import static java.nio.charset.StandardCharsets.US_ASCII;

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
import io.redquake.workloads.kit.Command;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.Mix;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Ratio;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.kit.Routine;
import io.redquake.workloads.kit.RoutineCall;
import io.redquake.workloads.kit.Sequence;
import io.redquake.workloads.kit.Tolerance;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Leases taken by SET NX PX and released by a script, alone and as the mutex that rebuilds a hot
 * key. A lease is surely held from its reply until its release is sent or its TTL may have ended.
 */
public final class LockWorkload extends CallWorkload {
  /** Kinds of entry, timed as the SET. The value is how long after its start the lease held. */
  private static final int HELD = 0;

  /** The value is how long after its start the lease was found to be gone. */
  private static final int GONE = 1;

  private static final Routine RELEASE =
      Routine.script(
          """
          if redis.call('GET', KEYS[1]) == ARGV[1] then
            return redis.call('DEL', KEYS[1])
          end
          return 0
          """);
  private static final byte[] REBUILT = "rebuilt".getBytes(US_ASCII);

  private record Parameters(
      KeyChoice locks,
      Tolerance tolerance,
      long leaseMillis,
      double forget,
      long hotMillis,
      boolean mutex) {}

  public static final class Provider extends NamedProvider {
    public Provider() {
      super(
          "lock",
          "SET NX PX with release by script, also to rebuild a hot key; no two leases overlap");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings settings) {
      KeyChoice locks = KeyChoice.read(settings, "locks", 64, KeyChoice.Distribution.UNIFORM);
      Tolerance tolerance = Tolerance.read(settings);
      Parameters parameters =
          new Parameters(
              locks,
              tolerance,
              tolerance.readTtlMillis(settings, "lease", Duration.ofMillis(500)),
              settings.get("forget", Type.SHARE, 0.001),
              settings.get("hot-ttl", Tolerance.TTL_MILLIS, 100L),
              settings.get("mutex", Type.FLAG, true));
      List<OperationType> mix = Mix.read(settings, pipelined("lock", 5), pipelined("read-hot", 1));
      return context -> new LockWorkload(context, mix, parameters);
    }
  }

  private final Parameters parameters;

  /** The number of the lock that guards the hot key, after all the others. */
  private final int hotLock;

  private final String hotKey;
  private final Sequence tokens;
  private final Ratio busy = Ratio.percent("attempts that found the lock taken");
  private final Ratio rebuilds = Ratio.plain("rebuilds per expiry");

  private LockWorkload(WorkloadContext context, List<OperationType> mix, Parameters parameters) {
    super(context, mix, parameters.locks, "mutual exclusion", "no two valid leases overlapped");
    this.parameters = parameters;
    hotLock = parameters.locks.count();
    hotKey = key(hotLock, "hot");
    tokens = new Sequence(context);
  }

  @Override
  public void prepare(Session session) {
    RELEASE.load(session);
  }

  @Override
  protected Call begin(String operation, Client client) {
    return operation.equals("lock")
        ? new Lease(client, client.picker().next(true), tokens.next(client))
        : new ReadHot(client, null);
  }

  @Override
  protected void readFinal(Session session) {
    finalReads(session).requireTtls(hotLock + 1, this::lockKey);
  }

  @Override
  protected void judge(Review review) {
    review.countLoss(false);
    history.forEachKey(review.budget(), leases -> checkLeases(review, leases));
  }

  @Override
  public List<Figure> figures() {
    return Ratio.figures(busy, rebuilds);
  }

  private String lockKey(long lock) {
    return key(lock, "lock");
  }

  private void checkLeases(Review review, KeyHistory leases) {
    String lock = lockKey(leases.key());
    IntToLongFunction until = i -> leases.start(i) + leases.value(i);
    IntFunction<Witness> witness =
        i ->
            leases.witness(
                i,
                "took %s and %s %s after asking"
                    .formatted(
                        lock,
                        leases.kind(i) == HELD ? "kept it until" : "no longer had it",
                        Proof.time(leases.value(i))));
    int longest = -1;
    for (int lease : Timeline.sorted(leases.size(), _ -> true, leases::end)) {
      int holder = longest;
      if (leases.kind(lease) == GONE) {
        Supplier<Proof> proof =
            () -> new Proof("a lease on " + lock + " ended before its time", witness.apply(lease));
        review.lost(1, leases.start(lease), leases.end(lease), until.applyAsLong(lease), proof);
        continue;
      }
      boolean overlap =
          holder >= 0
              && until.applyAsLong(holder) > leases.end(lease)
              && until.applyAsLong(lease) > leases.end(holder);
      if (overlap && !review.rollbacks().maySeparate(leases, holder, lease)) {
        check.violationUnlessEvicted(() ->
            new Proof(
                "two connections held " + lock + " at once",
                witness.apply(holder),
                witness.apply(lease)));
      }
      if (holder < 0 || overlap || until.applyAsLong(lease) > until.applyAsLong(holder)) {
        longest = lease;
      }
    }
  }

  /** Tries to take a lock. Whoever gets it does a round trip of work and then releases it. */
  private final class Lease extends Command {
    private final int lock;
    private final long token;

    Lease(Client client, int lock, long token) {
      super(client, "SET", lockKey(lock), token, "NX", "PX", parameters.leaseMillis);
      this.lock = lock;
      this.token = token;
    }

    @Override
    protected Step answered(ReplyReader reply) {
      busy.count(operation(), reply.isNull());
      if (reply.isNull()) {
        // Nothing tells whether a refusal was right.
        return unjudged();
      }
      Replies.status(reply);
      if (lock == hotLock) {
        return then(new ReadHot(client, this));
      }
      if (client.rng().chance(parameters.forget)) {
        heldUntil(Long.MAX_VALUE);
        return Step.OK;
      }
      return then(new Work(client, this));
    }

    Call release(long nowNanos) {
      heldUntil(nowNanos);
      return new RoutineCall(client, RELEASE, 1, lockKey(lock), token) {
        @Override
        protected String describe() {
          return "the release of " + lockKey(lock);
        }

        @Override
        protected Step answered(ReplyReader reply) {
          expectHeld(Replies.integer(reply) == 1, nowNanos());
          return Step.OK;
        }
      };
    }

    void heldUntil(long releaseNanos) {
      record(lock, HELD, Outcome.OK, Math.min(releaseNanos, validUntil()) - sentNanos(), 0);
    }

    void expectHeld(boolean isHeld, long nowNanos) {
      if (!isHeld && nowNanos < validUntil()) {
        record(lock, GONE, Outcome.OK, nowNanos - sentNanos(), 0);
      }
    }

    private long validUntil() {
      return sentNanos() + parameters.tolerance.shortestNanos(parameters.leaseMillis);
    }
  }

  /** A command under a lease, or under none. If it fails, the lease is left to run out. */
  private abstract static class Guarded extends Command {
    final @Nullable Lease lease;

    Guarded(Client client, @Nullable Lease lease, Object... command) {
      super(client, command);
      this.lease = lease;
    }

    final Step done() {
      return lease == null ? Step.OK : then(lease.release(nowNanos()));
    }

    @Override
    protected final void unanswered(Outcome outcome) {
      if (lease != null) {
        lease.heldUntil(Long.MAX_VALUE);
      }
    }
  }

  private final class Work extends Guarded {
    private final Lease own;

    Work(Client client, Lease lease) {
      super(client, lease, "GET", lockKey(lease.lock));
      own = lease;
    }

    @Override
    protected Step answered(ReplyReader reply) {
      if (Replies.stored(reply, 0) == own.token) {
        return done();
      }
      own.heldUntil(nowNanos());
      own.expectHeld(false, nowNanos());
      return Step.OK;
    }
  }

  /** Under the lease it looks again, since the last holder may just have rebuilt the key. */
  private final class ReadHot extends Guarded {
    ReadHot(Client client, @Nullable Lease lease) {
      super(client, lease, "GET", hotKey);
    }

    @Override
    protected Step answered(ReplyReader reply) {
      if (!reply.isNull()) {
        Replies.require(reply.contentEquals(REBUILT));
        return done();
      }
      boolean mayRebuild = lease != null || !parameters.mutex;
      return then(
          mayRebuild
              ? new Rebuild(client, lease)
              : new Lease(client, hotLock, tokens.next(client)));
    }
  }

  private final class Rebuild extends Guarded {
    Rebuild(Client client, @Nullable Lease lease) {
      super(client, lease, "SET", hotKey, REBUILT, "PX", parameters.hotMillis, "GET");
    }

    @Override
    protected Step answered(ReplyReader previous) {
      Replies.require(previous.isNull() || previous.contentEquals(REBUILT));
      rebuilds.add(operation(), 1, previous.isNull() ? 1 : 0);
      return done();
    }
  }
}
