package io.redquake.reports.compare;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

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

  private static final int MIN_PARTS = 4;

  private Ratios() {}

  /**
   * Compares rounds that were run in turn. Figures are geometric means of the rounds that {@link
   * PairedLogs#trimmed} keeps.
   *
   * @param candidates how many candidates share the risk of a false alarm
   */
  public static List<Ratio> acrossRounds(
      List<Figures> baseline, List<Figures> candidate, int candidates) {
    List<Metric> metrics =
        baseline.stream()
            .flatMap(round -> round.metrics().stream())
            .distinct()
            .filter(
                metric -> 2 * PairedLogs.of(metric, baseline, candidate).size() > baseline.size())
            .toList();
    List<Ratio> ratios = new ArrayList<>();
    for (Metric metric : metrics) {
      PairedLogs all = PairedLogs.of(metric, baseline, candidate);
      PairedLogs logs = all.trimmed();
      double factor =
          logs.size() < 2
              ? Double.POSITIVE_INFINITY
              : Math.exp(logs.margin(risk(metric, metrics) / candidates));
      double before = logs.baselineMean();
      double after = logs.candidateMean();
      // A side that stalls in only a few rounds must not pass for the same, or for better.
      double ofAll = all.candidateMean() / all.baselineMean();
      double low = Math.min(after / before / factor, ofAll);
      ratios.add(new Ratio(metric, before, after, low, Math.max(after / before * factor, ofAll)));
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
        PairedLogs logs = PairedLogs.of(metric, baseline.parts(), candidate.parts());
        if (logs.size() < MIN_PARTS) {
          ratios.add(new Ratio(metric, before, after, 0, Double.POSITIVE_INFINITY));
        } else {
          // One hiccup can move a whole run's p99, so the interval also covers its usual part's.
          double ofParts = logs.candidateMean() / logs.baselineMean();
          double factor = Math.exp(logs.margin(risk(metric, metrics) / candidates));
          double low = Math.min(after / before, ofParts) / factor;
          ratios.add(
              new Ratio(metric, before, after, low, Math.max(after / before, ofParts) * factor));
        }
      }
    }
    return ratios;
  }

  /** This metric's part of the risk of a false alarm (a weighted Bonferroni correction). */
  private static double risk(Metric metric, List<Metric> all) {
    boolean total = metric.operation() == null;
    long alike = all.stream().filter(other -> (other.operation() == null) == total).count();
    double share = alike == all.size() ? 1 : total ? SHARE_OF_TOTALS : 1 - SHARE_OF_TOTALS;
    return FALSE_ALARMS * share / alike;
  }
}
