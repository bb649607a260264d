package io.redquake.reports.compare;

import io.redquake.reports.text.Show;
import java.util.Locale;

/**
 * A candidate's figure over the baseline's, with its confidence interval.
 *
 * @param low 0, and {@code high} infinite, if nothing shows how large the noise is
 */
public record Ratio(
    Metric metric, double baselineValue, double candidateValue, double low, double high) {

  /** How near to equal the whole interval must lie for two figures to be the same. */
  public static final double SAME_WITHIN = 0.05;

  public enum Outcome {
    BETTER,
    WORSE,
    SAME,
    UNDECIDED
  }

  public double ratio() {
    return candidateValue / baselineValue;
  }

  public boolean bounded() {
    return Double.isFinite(high);
  }

  public Outcome outcome() {
    if (low >= 1 - SAME_WITHIN && high <= 1 + SAME_WITHIN) {
      return Outcome.SAME;
    }
    if (low <= 1 && high >= 1) {
      return Outcome.UNDECIDED;
    }
    return worseBy() > 0 ? Outcome.WORSE : Outcome.BETTER;
  }

  public boolean differs() {
    return outcome() == Outcome.BETTER || outcome() == Outcome.WORSE;
  }

  /** Whether the candidate is worse by more than {@code share} even at the interval's kind end. */
  public boolean surelyWorseBy(double share) {
    return metric.higherIsBetter() ? high < 1 - share : low > 1 + share;
  }

  /** The share of the baseline's figure by which the candidate is worse; negative if better. */
  public double worseBy() {
    return metric.higherIsBetter() ? 1 - ratio() : ratio() - 1;
  }

  /** Such as {@code 12% lower} or {@code 3.2 times as high}. */
  public String change() {
    if (ratio() >= 2) {
      return Show.number(ratio()) + " times as high";
    }
    return String.format(
        Locale.ROOT, "%.0f%% %s", Math.abs(ratio() - 1) * 100, ratio() < 1 ? "lower" : "higher");
  }

  public String interval() {
    return bounded() && high < 1e4 ? times(low) + " to " + times(high) : "unbounded";
  }

  public static String times(double ratio) {
    return ratio >= 10 || (ratio < 0.1 && ratio > 1e-4)
        ? Show.number(ratio)
        : String.format(Locale.ROOT, "%.2f", ratio);
  }
}
