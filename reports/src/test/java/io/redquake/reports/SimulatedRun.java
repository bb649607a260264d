package io.redquake.reports;

import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Interval;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.ServerSample;
import io.redquake.reports.facts.Threshold;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.store.RunReader;
import io.redquake.reports.store.RunWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import tools.jackson.databind.JsonNode;

/** Writes the directory of a run whose every operation a test decides, through the real writer. */
public final class SimulatedRun {
  /** One operation, in milliseconds. A test changes what it wants to. */
  public static final class Call {
    public double due;
    public int operation;
    public double lag;
    public double queued;
    public double service;
    public Counts outcome = OK;
    public String error = "timeout";

    double latency() {
      return lag + queued + service;
    }
  }

  public static final Counts OK = new Counts(1, 0, 0, 0, 0);
  public static final Counts FAILED = new Counts(0, 1, 0, 0, 0);
  public static final Counts EXPECTED = new Counts(0, 1, 1, 0, 0);
  public static final Counts UNKNOWN = new Counts(0, 0, 0, 1, 0);
  public static final Counts UNSENT = new Counts(0, 0, 0, 0, 1);
  public static final long START_EPOCH_MILLIS = 1_790_000_000_000L;

  public String name = "checkout";
  public long seed = 1;
  public int rate = 1_000;
  public long durationMillis = 10_000;
  public long intervalMillis = 250;
  public long stopAtMillis = Long.MAX_VALUE;
  public long stopAskingAtMillis = Long.MAX_VALUE;
  public long startEpochMillis = START_EPOCH_MILLIS;
  public double serviceMillis = 0.2;
  public double busyShare = 0.2;
  public boolean closedLoop;
  public String driver = "native";
  public int missingFaults;
  public String host = "builder";
  public String scenario = "workloads:\n  - use: cache\n    keys: 1000\n";
  public Plan.Shard shard;
  public Plan.Baseline baseline;
  public Fact.End end = Fact.End.completed();
  public List<Plan.Operation> operations =
      List.of(new Plan.Operation("cache", "get"), new Plan.Operation("stock", "deduct"));

  private final List<Threshold> thresholds = new ArrayList<>();
  private final List<Fact> facts = new ArrayList<>();
  private final List<Consumer<Call>> rules = new ArrayList<>();
  private final Map<Long, Long> pausesByInterval = new HashMap<>();
  private int faults;

  public SimulatedRun with(Consumer<SimulatedRun> change) {
    change.accept(this);
    return this;
  }

  public SimulatedRun require(String... texts) {
    Arrays.stream(texts).map(Threshold::parse).forEach(thresholds::add);
    return this;
  }

  public SimulatedRun add(Fact... more) {
    facts.addAll(List.of(more));
    return this;
  }

  /** Changes the operations that fall due in a stretch. */
  public SimulatedRun between(long from, long to, Consumer<Call> change) {
    rules.add(call -> {
      if (call.due >= from && call.due < to) {
        change.accept(call);
      }
    });
    return this;
  }

  public SimulatedRun always(Consumer<Call> change) {
    return between(0, Long.MAX_VALUE, change);
  }

  /** The server answers nothing in a stretch: 50 operations are in flight, the rest queue. */
  public SimulatedRun serverStall(long from, long to) {
    return between(
        from,
        to,
        call -> {
          if (call.due < from + 50_000.0 / rate) {
            call.service += to - call.due;
          } else {
            call.queued += to - call.due;
          }
        });
  }

  public SimulatedRun generatorStall(long from, long to) {
    pausesByInterval.put(to / intervalMillis, (to - from) * 1_000_000);
    return between(from, to, call -> call.lag += to - call.due);
  }

  /** Only the records: the test says what the fault does to the operations. */
  public SimulatedRun fault(String kind, long from, long to) {
    faults++;
    return add(
        new Fact.FaultStart(faults, kind, kind + " on every connection", from),
        new Fact.FaultEnd(faults, to, true, true, "a probe saw it begin and end"));
  }

  /** Readings of a server that is a third busy, every 500 ms. */
  public SimulatedRun serverSamples() {
    for (long at = 0; at <= durationMillis; at += 500) {
      long memory = 9_000_000 + at * 20;
      add(
          new ServerSample(
              at,
              at / 3000.0,
              memory,
              2 * memory,
              0L,
              at / 50,
              at * 9,
              at,
              50L,
              0L,
              0L,
              false,
              0L));
    }
    return this;
  }

  public Path write(Path directory) throws IOException {
    try (RunWriter writer = RunWriter.create(directory, plan(), scenario)) {
      writer.write(new Fact.Server("Redis", "7.0.15", Map.of("appendfsync", "always")));
      writer.write(new Fact.Measuring(startEpochMillis));
      writeIntervals(writer);
      facts.forEach(writer::write);
      if (end != null) {
        writer.write(end);
      }
    }
    return directory;
  }

  public Analysis analyse(Path directory) throws IOException {
    return new Analysis(RunReader.read(write(directory)));
  }

  /** Writes the run, builds its reports and gives {@code result.json}. */
  public JsonNode result(Path directory) throws IOException {
    return build(write(directory));
  }

  public static JsonNode build(Path directory) throws IOException {
    Reports.build(directory);
    return RunFiles.JSON.readTree(directory.resolve(RunFiles.RESULT));
  }

  private Plan plan() {
    int totalRate = shard == null ? rate : rate * shard.count();
    List<Plan.Stage> stages =
        closedLoop ? List.of() : List.of(new Plan.Stage(totalRate, totalRate, durationMillis));
    return new Plan(
        name,
        seed,
        "0.1.0",
        "redquake run scenario.yaml --seed " + seed,
        startEpochMillis,
        "process:redis-server",
        new Plan.Load(
            stages, closedLoop ? null : "even", 50, 1, 1, driver, 2_000, durationMillis, 5_000),
        operations,
        thresholds,
        "none",
        faults + missingFaults,
        shard,
        new Plan.Host(host, "Linux", "a test's processor", 2, 1L << 34, "25"),
        baseline);
  }

  private void writeIntervals(RunWriter writer) {
    SplittableRandom random = new SplittableRandom(seed);
    List<Call> open = new ArrayList<>();
    long next = 0;
    long askingMillis = Math.min(durationMillis, stopAskingAtMillis);
    long all = rate * askingMillis / 1000;
    for (long start = 0; start < stopAtMillis; start += intervalMillis) {
      if (start >= askingMillis && open.isEmpty()) {
        break;
      }
      long until = start + intervalMillis;
      long first = next;
      for (; next < all && next * 1000.0 / rate < until; next++) {
        Call call = new Call();
        call.due = next * 1000.0 / rate;
        call.operation = (int) (next % operations.size());
        call.lag = closedLoop ? 0 : 0.02 * random.nextDouble();
        call.service = serviceMillis * Math.exp(0.3 * random.nextGaussian());
        rules.forEach(rule -> rule.accept(call));
        open.add(call);
      }
      List<Call> ended = open.stream().filter(call -> call.due + call.latency() < until).toList();
      open.removeIf(call -> call.due + call.latency() < until);
      long backlog =
          open.stream().filter(call -> call.due + call.lag + call.queued > until).count();
      writeInterval(writer, start, ended, next - first, backlog);
    }
  }

  private void writeInterval(
      RunWriter writer, long start, List<Call> ended, long due, long backlog) {
    List<Histogram> latency = histograms();
    List<Histogram> service = histograms();
    Histogram lag = new Histogram(3);
    Counts[] counts = new Counts[operations.size()];
    Arrays.fill(counts, Counts.NONE);
    Map<String, Interval.ErrorCount> errors = new HashMap<>();
    Long lastOk = null;
    for (Call call : ended) {
      counts[call.operation] = counts[call.operation].plus(call.outcome);
      latency.get(call.operation).recordValue((long) (call.latency() * 1e6));
      if (call.outcome.unsent() == 0) {
        service.get(call.operation).recordValue((long) (call.service * 1e6));
        lag.recordValue((long) (call.lag * 1e6));
      }
      if (call.outcome.errors() > 0) {
        String kind = call.error.split(" ", 2)[0];
        errors.merge(kind, new Interval.ErrorCount(kind, 1, call.error), Interval.ErrorCount::plus);
      } else if (call.outcome.ok() > 0) {
        lastOk = Math.max(lastOk == null ? 0 : lastOk, (long) (call.due + call.latency()));
      }
    }
    writer.write(
        new Interval(
            start,
            start + intervalMillis,
            List.of(counts),
            List.copyOf(errors.values()),
            due,
            backlog,
            lastOk,
            busyShare,
            pausesByInterval.getOrDefault(start / intervalMillis, 0L),
            intervalMillis * 100_000),
        latency,
        service,
        closedLoop ? null : lag);
  }

  private List<Histogram> histograms() {
    return Stream.generate(() -> new Histogram(3)).limit(operations.size()).toList();
  }
}
