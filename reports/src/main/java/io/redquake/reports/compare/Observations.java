package io.redquake.reports.compare;

import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.analysis.ServerUsage;
import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.ServerSample;
import io.redquake.reports.text.Show;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What one side's rounds showed besides their speed, each as the mean of the rounds. */
public final class Observations {
  /** Fewer would make a moment's hit ratio a matter of chance. */
  private static final int LEAST_LOOKUPS = 100;

  private record Series(DoubleSummaryStatistics values, Function<Double, String> show) {}

  private final Map<String, Series> byName = new LinkedHashMap<>();

  void add(Analysis round) {
    ServerUsage server = round.server();
    put("memory", server.peak(ServerSample::memoryBytes), Show::bytes);
    Double hitRatio = server.hitRatio();
    if (hitRatio != null && hitRatio < 1) {
      put("server hits", hitRatio, Show::percent);
      put("at worst", lowestHitRatio(server), Show::percent);
    }
    List<Check.Loss> losses =
        round.run().all(Check.class).stream().map(Check::loss).filter(Objects::nonNull).toList();
    if (!losses.isEmpty() && round.plan().plannedFaults() > 0) {
      boolean exact = losses.stream().allMatch(Check.Loss::exact);
      put(
          exact ? "writes lost" : "writes lost, at least",
          losses.stream().mapToLong(Check.Loss::writes).sum(),
          Show::number);
    }
    List<Fact.Figure> figures = round.run().all(Fact.Figure.class);
    boolean several = figures.stream().map(Fact.Figure::workload).distinct().count() > 1;
    for (Fact.Figure figure : figures) {
      String name = (several ? figure.workload() + ": " : "") + figure.name();
      put(name, figure.value(), value -> Show.number(value) + figure.unit());
    }
  }

  /** By name, as text. */
  public Map<String, String> shown() {
    Map<String, String> shown = new LinkedHashMap<>();
    byName.forEach(
        (name, series) -> shown.put(name, series.show.apply(series.values.getAverage())));
    return shown;
  }

  /** By name: bytes, shares from 0 to 1, and a workload's figures in their own units. */
  public Map<String, Double> means() {
    Map<String, Double> means = new LinkedHashMap<>();
    byName.forEach((name, series) -> means.put(name, series.values.getAverage()));
    return means;
  }

  private void put(String name, @Nullable Number value, Function<Double, String> show) {
    if (value != null) {
      byName
          .computeIfAbsent(name, _ -> new Series(new DoubleSummaryStatistics(), show))
          .values
          .accept(value.doubleValue());
    }
  }

  private static @Nullable Double lowestHitRatio(ServerUsage server) {
    Double lowest = null;
    for (ServerUsage.Step step : server.steps()) {
      Double hits = step.rise(ServerSample::hits);
      Double misses = step.rise(ServerSample::misses);
      if (hits != null && misses != null && hits + misses >= LEAST_LOOKUPS) {
        lowest = Math.min(lowest == null ? 1 : lowest, hits / (hits + misses));
      }
    }
    return lowest;
  }
}
