package io.redquake.workloads.cache;

import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.api.Figure;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.cache.CacheLane.Kind;
import io.redquake.workloads.check.Absences;
import io.redquake.workloads.check.Check;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.History;
import io.redquake.workloads.kit.CallWorkload;
import io.redquake.workloads.kit.Footprint;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Ratio;
import io.redquake.workloads.kit.Rng;
import io.redquake.workloads.kit.Values;
import io.redquake.workloads.settings.Settings;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** GET, SET, MGET and MSET. Every value that is read must be whole and belong to its key. */
public final class CacheWorkload implements Workload {
  private static final int MAX_FINAL_READS = 100_000;
  private static final long MAX_FINAL_READ_BYTES = 64L << 20;

  public static final class Provider extends NamedProvider {
    public Provider() {
      super("cache", "GET, SET, MGET and MSET; every value is whole and belongs to its key");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      CacheSettings settings = CacheSettings.read(parameters);
      return context -> new CacheWorkload(settings, context);
    }
  }

  final CacheSettings settings;
  final Map<Kind, Double> weights = new EnumMap<>(Kind.class);
  final KeyTemplate.Names names;
  final Values values;
  final CacheRequests requests;
  final Presence presence;
  final Check check;

  private final WorkloadContext context;
  private final History misses;
  private final CacheLane[] lanes;

  private CacheWorkload(CacheSettings settings, WorkloadContext context) {
    this.settings = settings;
    this.context = context;
    double multi = settings.multiKeyRatio();
    weights.put(Kind.GET, settings.readRatio() * (1 - multi));
    weights.put(Kind.SET, (1 - settings.readRatio()) * (1 - multi));
    weights.put(Kind.MGET, settings.readRatio() * multi);
    weights.put(Kind.MSET, (1 - settings.readRatio()) * multi);
    weights.values().removeIf(weight -> weight <= 0);
    String stem = context.keyPrefix() + context.name() + ":" + CallWorkload.NUMBER_MARK;
    names = new KeyTemplate.Names(stem, settings.keys().count(), multi > 0);
    // Not the seed: a run with the same prefix and another seed may have left values behind.
    values = new Values(stem.hashCode(), settings.compressibility());
    requests = new CacheRequests(settings, names, values);
    presence = new Presence(settings, context.clockNanos().getAsLong());
    check =
        new Check(
            context.name(),
            "values",
            "every value was whole and belonged to its key, and every miss had a cause");
    misses = new History(context.historyFolder(), "misses", context.threads());
    Function<Rng, KeyChoice.Picker> pickers = settings.keys().start();
    lanes = new CacheLane[context.threads() + 1];
    for (int thread = 0; thread < lanes.length; thread++) {
      Rng rng = new Rng(context.seed(), thread);
      lanes[thread] = new CacheLane(this, rng, pickers.apply(rng), misses.recorder(thread));
    }
  }

  @Override
  public List<OperationType> operations() {
    return weights.entrySet().stream()
        .map(kind ->
            new OperationType(
                kind.getKey().name().toLowerCase(Locale.ROOT),
                kind.getValue(),
                false,
                kind.getKey() == Kind.GET || kind.getKey() == Kind.MGET))
        .toList();
  }

  @Override
  public long estimatedBytes() {
    return settings.keys().count()
        * Footprint.ofKey(names.of(0).length() + settings.valueSize().mean());
  }

  @Override
  public void prepare(Session session) {
    if (settings.preload()) {
      Rng rng = new Rng(context.seed(), -1);
      long sentNanos = context.clockNanos().getAsLong();
      session.load(settings.keys().count(), (out, key) -> requests.set(out, (int) key, rng));
      presence.preloaded(sentNanos, context.clockNanos().getAsLong());
    }
  }

  @Override
  public Actor newActor(int thread, int connection) {
    return lanes[thread].actor(connection);
  }

  /** Reads an even sample of the keys, so that a load of writes alone is judged too. */
  @Override
  public void readFinalState(Session session) {
    long keys = settings.keys().count();
    long count =
        Math.min(
            keys,
            Math.clamp(MAX_FINAL_READ_BYTES / settings.valueSize().max(), 1, MAX_FINAL_READS));
    Operation read = new Operation();
    read.start(0, context.clockNanos().getAsLong(), false);
    session.pipeline(
        count,
        (out, i) -> requests.get(out, (int) (i * keys / count)),
        (reply, i) -> {
          if (!reply.isError()) {
            long nowNanos = context.clockNanos().getAsLong();
            lanes[context.threads()].judgeValue(
                (int) (i * keys / count), read, reply, nowNanos, Entry.FINAL_READ);
          }
        });
  }

  @Override
  public List<CheckResult> check(CheckContext run) {
    Stream.of(lanes).forEach(lane -> check.judged(lane.judged));
    return List.of(
        check.conclude(
            run,
            review -> {
              if (!run.mayHaveEvicted()) {
                // On a replica a miss is an old answer, which is as old as the write that it
                // missed.
                Absences.judge(
                    review,
                    misses,
                    names::of,
                    miss ->
                        miss.kind == Presence.ON_REPLICA
                            && Absences.ageNanos(miss) <= run.allowedStalenessNanos());
              }
            }));
  }

  @Override
  public List<Figure> figures() {
    Ratio hits = Ratio.percent("hit ratio");
    for (CacheLane lane : lanes) {
      hits.add(lane.measuredHits, lane.measuredHits + lane.measuredMisses);
    }
    return Ratio.figures(hits);
  }

  @Override
  public void close() {
    misses.close();
  }
}
