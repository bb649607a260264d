package io.redquake.reports.compare;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.commons.statistics.descriptive.Mean;
import org.apache.commons.statistics.descriptive.StandardDeviation;
import org.apache.commons.statistics.distribution.TDistribution;

/**
 * Confidence intervals for ratios: Student's t on the logarithms of paired figures. The intervals
 * of one comparison hold all together with 99% confidence, so a target that is compared with itself
 * is called better or worse, on any metric at all, once in a hundred times at most.
 */
public final class Ratios {
  private static final double FALSE_ALARMS = 0.01;
  // Most of that risk goes to the figures of the whole load, which would otherwise get less
  // sensitive with every operation that a scenario has.
  private static final double SHARE_OF_TOTALS = 0.8;
  // Histograms have three significant digits.
  private static final double MIN_DEVIATION = 0.001;
  private static final int MIN_PARTS = 4;

  private Ratios() {}

  /**
   * Compares rounds that were run in turn. Figures are geometric means of the rounds.
   *
   * @param candidates how many candidates share the risk of a false alarm
   */
  public static List<Ratio> acrossRounds(
      List<Figures> baseline, List<Figures> candidate, int candidates) {
    List<Metric> metrics =
        baseline.stream()
            .flatMap(round -> round.metrics().stream())
            .distinct()
            .filter(metric -> 2 * Logs.of(metric, baseline, candidate).size() > baseline.size())
            .toList();
    List<Ratio> ratios = new ArrayList<>();
    for (Metric metric : metrics) {
      Logs logs = Logs.of(metric, baseline, candidate);
      double factor =
          logs.size() < 2
              ? Double.POSITIVE_INFINITY
              : Math.exp(logs.margin(risk(metric, metrics) / candidates));
      double before = Math.exp(mean(logs.baseline));
      double after = Math.exp(mean(logs.candidate));
      ratios.add(
          new Ratio(metric, before, after, after / before / factor, after / before * factor));
    }
    return ratios;
  }

  /**
   * Compares two single runs, taking the noise from how their parts differ. Parts are paired by
   * their place in the run, so that ramps and faults which both have are not taken for noise. What
   * drifts between runs cannot be seen inside them, so this interval is the less trustworthy.
   */
  public static List<Ratio> withinRuns(
      Profile baseline, Profile candidate, int candidates, Predicate<Metric> wanted) {
    List<Metric> metrics =
        baseline.whole().metrics().stream()
            .filter(metric -> wanted.test(metric) && candidate.whole().get(metric) != null)
            .toList();
    List<Ratio> ratios = new ArrayList<>();
    for (Metric metric : metrics) {
      Double before = baseline.whole().get(metric);
      Double after = candidate.whole().get(metric);
      if (before != null && after != null) {
        Logs logs = Logs.of(metric, baseline.parts(), candidate.parts());
        if (logs.size() < MIN_PARTS) {
          ratios.add(new Ratio(metric, before, after, 0, Double.POSITIVE_INFINITY));
        } else {
          // One hiccup can move a whole run's p99, so the interval also covers its usual part's.
          double ofParts = Math.exp(mean(logs.candidate) - mean(logs.baseline));
          double factor = Math.exp(logs.margin(risk(metric, metrics) / candidates));
          double low = Math.min(after / before, ofParts) / factor;
          ratios.add(
              new Ratio(metric, before, after, low, Math.max(after / before, ofParts) * factor));
        }
      }
    }
    return ratios;
  }

  private static double mean(double[] values) {
    return Mean.of(values).getAsDouble();
  }

  /** This metric's part of the risk of a false alarm (a weighted Bonferroni correction). */
  private static double risk(Metric metric, List<Metric> all) {
    boolean total = metric.operation() == null;
    long alike = all.stream().filter(other -> (other.operation() == null) == total).count();
    double share = alike == all.size() ? 1 : total ? SHARE_OF_TOTALS : 1 - SHARE_OF_TOTALS;
    return FALSE_ALARMS * share / alike;
  }

  /** The logarithms of a metric wherever both sides have it. */
  private static final class Logs {
    final double[] baseline;
    final double[] candidate;

    Logs(double[] baseline, double[] candidate) {
      this.baseline = baseline;
      this.candidate = candidate;
    }

    static Logs of(Metric metric, List<Figures> baseline, List<Figures> candidate) {
      List<Double> before = new ArrayList<>();
      List<Double> after = new ArrayList<>();
      int pairs = Math.min(baseline.size(), candidate.size());
      for (int i = 0; i < pairs; i++) {
        Double one = baseline.get(i * baseline.size() / pairs).get(metric);
        Double other = candidate.get(i * candidate.size() / pairs).get(metric);
        if (one != null && other != null) {
          before.add(one);
          after.add(other);
        }
      }
      return new Logs(
          before.stream().mapToDouble(Math::log).toArray(),
          after.stream().mapToDouble(Math::log).toArray());
    }

    int size() {
      return baseline.length;
    }

    /** Half the width of the interval around the mean difference. */
    double margin(double risk) {
      StandardDeviation differences = StandardDeviation.create();
      for (int i = 0; i < size(); i++) {
        differences.accept(candidate[i] - baseline[i]);
      }
      double t = TDistribution.of(size() - 1.0).inverseSurvivalProbability(risk / 2);
      return t * Math.max(MIN_DEVIATION, differences.getAsDouble()) / Math.sqrt(size());
    }
  }
}
