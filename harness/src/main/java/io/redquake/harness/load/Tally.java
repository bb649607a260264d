package io.redquake.harness.load;

import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Interval.ErrorCount;
import io.redquake.workloads.api.Step;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** What ended on one thread in one interval. Times are in nanoseconds. */
public final class Tally {
  private static final int MAX_ERROR_KINDS = 32;
  private static final int MAX_KIND_LENGTH = 32;
  private static final int MAX_SAMPLE_LENGTH = 300;
  private static final String OTHER = "other";

  private final OfKind[] kinds;
  private final Histogram lag;
  private final Map<String, ErrorCount> errors = new LinkedHashMap<>();
  private long taken;
  private long lastOkNanos = -1;

  /** The histograms hold {@code usualLimit} without growing, and grow for anything longer. */
  public Tally(int kindCount, Duration usualLimit) {
    kinds = Stream.generate(() -> new OfKind(usualLimit)).limit(kindCount).toArray(OfKind[]::new);
    lag = newHistogram(usualLimit);
  }

  public void ok(int kind, long dueNanos, long sentNanos, long nowNanos) {
    kinds[kind].addOk(nowNanos - dueNanos, nowNanos - sentNanos);
    lastOkNanos = nowNanos;
  }

  void notOk(int kind, Step step, long dueNanos, long sentNanos, long nowNanos) {
    OfKind of = kinds[kind];
    of.latency.recordValue(nowNanos - dueNanos);
    of.service.recordValue(nowNanos - sentNanos);
    of.unknown += step == Step.UNKNOWN ? 1 : 0;
    of.failed += step == Step.UNKNOWN ? 0 : 1;
    of.expected += step == Step.FAILED_AS_EXPECTED ? 1 : 0;
  }

  void unsent(int kind, long waitedNanos) {
    kinds[kind].latency.recordValue(waitedNanos);
    kinds[kind].unsent++;
    taken++;
  }

  /** Counts an operation as written, and so out of the backlog. */
  void written() {
    taken++;
  }

  void lag(long nanos) {
    lag.recordValue(nanos);
  }

  /** Counts a server's error by its first word. */
  void serverError(String message) {
    int space = message.indexOf(' ');
    error(cut(space < 0 ? message : message.substring(0, space), MAX_KIND_LENGTH), 1, message);
  }

  void error(String kind, long count, String message) {
    String name = errors.size() < MAX_ERROR_KINDS || errors.containsKey(kind) ? kind : OTHER;
    errors.merge(
        name,
        new ErrorCount(name, count, cut(message, MAX_SAMPLE_LENGTH)),
        (first, more) -> new ErrorCount(name, first.count() + more.count(), first.sample()));
  }

  /** Must be called before the figures are read. */
  void settle() {
    for (OfKind of : kinds) {
      of.settle();
    }
  }

  boolean isEmpty() {
    return taken == 0
        && lag.getTotalCount() == 0
        && Arrays.stream(kinds).allMatch(of -> of.latency.getTotalCount() == 0);
  }

  void add(Tally other) {
    for (int k = 0; k < kinds.length; k++) {
      kinds[k].add(other.kinds[k]);
    }
    addIfAny(lag, other.lag);
    other.errors.values().forEach(error -> error(error.kind(), error.count(), error.sample()));
    taken += other.taken;
    lastOkNanos = Math.max(lastOkNanos, other.lastOkNanos);
  }

  void reset() {
    for (OfKind of : kinds) {
      of.reset();
    }
    resetIfAny(lag);
    errors.clear();
    taken = 0;
    lastOkNanos = -1;
  }

  List<Counts> counts() {
    return Arrays.stream(kinds)
        .map(of -> new Counts(of.ok, of.failed, of.expected, of.unknown, of.unsent))
        .toList();
  }

  List<Histogram> latencies() {
    return Arrays.stream(kinds).map(of -> of.latency).toList();
  }

  List<Histogram> serviceTimes() {
    return Arrays.stream(kinds).map(of -> of.service).toList();
  }

  Histogram lags() {
    return lag;
  }

  List<ErrorCount> errors() {
    return List.copyOf(errors.values());
  }

  /** Operations that left the backlog: written, or given up as unsent. */
  long taken() {
    return taken;
  }

  @Nullable Long lastOkNanos() {
    return lastOkNanos < 0 ? null : lastOkNanos;
  }

  private static String cut(String text, int length) {
    return text.length() > length ? text.substring(0, length) : text;
  }

  private static Histogram newHistogram(Duration usualLimit) {
    Histogram histogram = new Histogram(Math.max(2, usualLimit.toNanos()), 3);
    histogram.setAutoResize(true);
    return histogram;
  }

  private static void addIfAny(Histogram sum, Histogram more) {
    if (more.getTotalCount() > 0) {
      sum.add(more);
    }
  }

  private static void resetIfAny(Histogram histogram) {
    if (histogram.getTotalCount() > 0) {
      histogram.reset();
    }
  }

  private static final class OfKind {
    final Histogram latency;
    final Histogram service;
    long ok;
    long failed;
    long expected;
    long unknown;
    long unsent;

    // Operations that were written together and answered together have the same times, so a run
    // of them is recorded once, with its length.
    private long runLatencyNanos;
    private long runServiceNanos;
    private int runLength;

    OfKind(Duration usualLimit) {
      latency = newHistogram(usualLimit);
      service = newHistogram(usualLimit);
    }

    void addOk(long latencyNanos, long serviceNanos) {
      if (latencyNanos != runLatencyNanos || serviceNanos != runServiceNanos) {
        settle();
        runLatencyNanos = latencyNanos;
        runServiceNanos = serviceNanos;
      }
      runLength++;
    }

    void settle() {
      if (runLength > 0) {
        latency.recordValueWithCount(runLatencyNanos, runLength);
        service.recordValueWithCount(runServiceNanos, runLength);
        ok += runLength;
        runLength = 0;
      }
    }

    void add(OfKind other) {
      addIfAny(latency, other.latency);
      addIfAny(service, other.service);
      ok += other.ok;
      failed += other.failed;
      expected += other.expected;
      unknown += other.unknown;
      unsent += other.unsent;
    }

    void reset() {
      resetIfAny(latency);
      resetIfAny(service);
      ok = 0;
      failed = 0;
      expected = 0;
      unknown = 0;
      unsent = 0;
    }
  }
}
