package io.redquake.reports.analysis;

import io.redquake.reports.facts.ServerSample;
import io.redquake.reports.store.Run;
import io.redquake.reports.store.Slice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the server's own counters say about a stretch of the run. */
public record ServerUsage(List<Step> steps, List<ServerSample> samples) {

  /**
   * Two readings in a row.
   *
   * @param okOperations how many of the run's operations succeeded between them
   */
  public record Step(ServerSample from, ServerSample to, double okOperations) {
    public double seconds() {
      return (to.atMillis() - from.atMillis()) / 1000.0;
    }

    /** How far a counter rose; null if it is missing or the server restarted. */
    public @Nullable Double rise(Function<ServerSample, @Nullable Number> counter) {
      Number before = counter.apply(from);
      Number after = counter.apply(to);
      boolean restarted =
          from.cpuSeconds() != null
              && to.cpuSeconds() != null
              && to.cpuSeconds() < from.cpuSeconds();
      return before == null
              || after == null
              || restarted
              || after.doubleValue() < before.doubleValue()
          ? null
          : after.doubleValue() - before.doubleValue();
    }
  }

  static ServerUsage of(Run run) {
    List<ServerSample> samples = new ArrayList<>(run.all(ServerSample.class));
    samples.sort(Comparator.comparingLong(ServerSample::atMillis));
    List<Step> steps = new ArrayList<>();
    int firstSlice = 0;
    for (int i = 1; i < samples.size(); i++) {
      long from = samples.get(i - 1).atMillis();
      long to = samples.get(i).atMillis();
      double ok = 0;
      for (int s = firstSlice; s < run.slices().size(); s++) {
        Slice slice = run.slices().get(s);
        if (slice.startMillis() >= to) {
          break;
        }
        long shared = Math.min(to, slice.endMillis()) - Math.max(from, slice.startMillis());
        if (shared > 0) {
          ok += (double) slice.counts().ok() * shared / slice.interval().lengthMillis();
        }
        firstSlice = s;
      }
      if (to > from) {
        steps.add(new Step(samples.get(i - 1), samples.get(i), ok));
      }
    }
    return new ServerUsage(steps, samples);
  }

  /** The readings inside a stretch. */
  public ServerUsage within(long fromMillis, long toMillis) {
    return new ServerUsage(
        steps.stream()
            .filter(step -> step.from.atMillis() >= fromMillis && step.to.atMillis() <= toMillis)
            .toList(),
        samples.stream()
            .filter(sample -> sample.atMillis() >= fromMillis && sample.atMillis() <= toMillis)
            .toList());
  }

  /** The steps that touch a stretch. */
  public ServerUsage around(long fromMillis, long toMillis) {
    List<Step> touching =
        steps.stream()
            .filter(step -> step.to.atMillis() > fromMillis && step.from.atMillis() < toMillis)
            .toList();
    return new ServerUsage(touching, touching.stream().map(Step::to).toList());
  }

  public @Nullable Double rise(Function<ServerSample, @Nullable Number> counter) {
    return steps.stream()
        .map(step -> step.rise(counter))
        .filter(Objects::nonNull)
        .reduce(Double::sum)
        .orElse(null);
  }

  public @Nullable Double perSecond(Function<ServerSample, @Nullable Number> counter) {
    return per(counter, Step::seconds);
  }

  /** 1 is one core. */
  public @Nullable Double cpuShare() {
    return perSecond(ServerSample::cpuSeconds);
  }

  /** Whether it used about a whole core, or more. False if it did not say. */
  public boolean saturated() {
    Double share = cpuShare();
    return share != null && share >= GeneratorLoad.SATURATED;
  }

  public @Nullable Double cpuNanosPerOperation() {
    Double seconds = per(ServerSample::cpuSeconds, Step::okOperations);
    return seconds == null ? null : seconds * 1e9;
  }

  private @Nullable Double per(
      Function<ServerSample, @Nullable Number> counter, Function<Step, Double> divisor) {
    Double rise = rise(counter);
    double total =
        steps.stream().filter(step -> step.rise(counter) != null).mapToDouble(divisor::apply).sum();
    return rise == null || total == 0 ? null : rise / total;
  }

  public @Nullable Double hitRatio() {
    Double hits = rise(ServerSample::hits);
    Double misses = rise(ServerSample::misses);
    return hits == null || misses == null || hits + misses == 0 ? null : hits / (hits + misses);
  }

  public @Nullable Long peak(Function<ServerSample, @Nullable Long> gauge) {
    return samples.stream().map(gauge).filter(Objects::nonNull).max(Long::compare).orElse(null);
  }
}
