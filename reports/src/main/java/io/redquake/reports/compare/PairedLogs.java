package io.redquake.reports.compare;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.apache.commons.statistics.descriptive.StandardDeviation;
import org.apache.commons.statistics.distribution.TDistribution;

/** The logarithms of one metric, wherever both sides have it. */
final class PairedLogs {
  // Histograms have three significant digits.
  private static final double MIN_DEVIATION = 0.001;
  // Fewer rounds cannot spare any.
  private static final int FEWEST_TO_TRIM = 10;
  private static final int TRIMMED_ONE_IN = 5;

  private record Pair(double baseline, double candidate) {
    double difference() {
      return candidate - baseline;
    }
  }

  /** By their difference. */
  private final List<Pair> pairs;

  private final int leftOutAtEachEnd;

  private PairedLogs(List<Pair> pairs, int leftOutAtEachEnd) {
    this.pairs = pairs;
    this.leftOutAtEachEnd = leftOutAtEachEnd;
  }

  static PairedLogs of(Metric metric, List<Figures> baseline, List<Figures> candidate) {
    List<Pair> pairs = new ArrayList<>();
    int count = Math.min(baseline.size(), candidate.size());
    for (int i = 0; i < count; i++) {
      Double before = baseline.get(i * baseline.size() / count).get(metric);
      Double after = candidate.get(i * candidate.size() / count).get(metric);
      if (before != null && after != null) {
        pairs.add(new Pair(Math.log(before), Math.log(after)));
      }
    }
    pairs.sort(Comparator.comparingDouble(Pair::difference));
    return new PairedLogs(pairs, 0);
  }

  /**
   * Without the fifth of the pairs with the lowest ratios, and that with the highest. A few odd
   * rounds, such as the first on a cold generator, would otherwise add up to a difference.
   */
  PairedLogs trimmed() {
    return new PairedLogs(pairs, size() < FEWEST_TO_TRIM ? 0 : size() / TRIMMED_ONE_IN);
  }

  int size() {
    return pairs.size();
  }

  double baselineMean() {
    return geometricMean(Pair::baseline);
  }

  double candidateMean() {
    return geometricMean(Pair::candidate);
  }

  /**
   * Half the width of the interval around the mean difference: Yuen's, which is Student's where
   * nothing is left out. It counts a pair that is left out as the nearest that is kept.
   */
  double margin(double risk) {
    List<Pair> kept = kept();
    StandardDeviation differences = StandardDeviation.create();
    for (Pair pair : pairs) {
      differences.accept(
          Math.clamp(pair.difference(), kept.getFirst().difference(), kept.getLast().difference()));
    }
    // This far out in the tail, Yuen's interval misses up to twice as often as it says.
    double tail = leftOutAtEachEnd == 0 ? risk / 2 : risk / 4;
    double freedom = kept.size() - 1.0;
    return TDistribution.of(freedom).inverseSurvivalProbability(tail)
        * Math.max(MIN_DEVIATION, differences.getAsDouble())
        * Math.sqrt((size() - 1) / (kept.size() * freedom));
  }

  private List<Pair> kept() {
    return pairs.subList(leftOutAtEachEnd, size() - leftOutAtEachEnd);
  }

  private double geometricMean(ToDoubleFunction<Pair> side) {
    return Math.exp(kept().stream().mapToDouble(side).average().orElseThrow());
  }
}
