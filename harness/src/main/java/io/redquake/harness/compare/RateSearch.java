package io.redquake.harness.compare;

import io.redquake.reports.capacity.Step;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.OptionalDouble;

/** Chooses the rates to try: it widens until one is kept and one is not, then closes in. */
final class RateSearch {
  private static final double LOWEST = 10;
  private static final double HIGHEST = 50_000_000;
  private static final double WIDENING = 4;
  private static final double OVERLOADED = 0.95;

  private final double precision;
  private double kept;
  private double missed = Double.POSITIVE_INFINITY;
  private double missedOnce;

  /**
   * Starts with nothing known.
   *
   * @param precision the share by which the lowest missed rate may lie above the highest kept
   */
  RateSearch(double precision) {
    this.precision = precision;
  }

  /** Takes in how a rate fared, and gives the next to try, if any. */
  OptionalDouble after(double rate, Step.Outcome outcome, double throughput) {
    if (outcome == Step.Outcome.KEPT) {
      kept = rate;
    } else if (rate != missedOnce && throughput >= OVERLOADED * rate) {
      // One hiccup of the machine would otherwise cap the whole search.
      missedOnce = rate;
      return OptionalDouble.of(rate);
    } else {
      missed = rate;
    }
    double next;
    if (Double.isInfinite(missed)) {
      next = Math.min(HIGHEST, kept * WIDENING);
    } else if (kept == 0) {
      next = Math.max(LOWEST, missed / WIDENING);
    } else {
      next = Math.sqrt(kept * missed);
    }
    next = new BigDecimal(next, new MathContext(3)).doubleValue();
    boolean done = missed <= kept * (1 + precision) || next <= kept || next >= missed;
    return done ? OptionalDouble.empty() : OptionalDouble.of(next);
  }
}
