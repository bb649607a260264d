package io.redquake.harness.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.reports.capacity.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.DoublePredicate;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class RateSearchTest {
  private final List<Double> tried = new ArrayList<>();

  private double search(double first, double precision, DoublePredicate keeps) {
    tried.clear();
    RateSearch search = new RateSearch(precision);
    double best = 0;
    for (OptionalDouble next = OptionalDouble.of(first); next.isPresent(); ) {
      double rate = next.getAsDouble();
      tried.add(rate);
      assertThat(tried).hasSizeLessThan(50);
      boolean kept = keeps.test(rate);
      best = kept ? Math.max(best, rate) : best;
      next = search.after(rate, kept ? Step.Outcome.KEPT : Step.Outcome.MISSED, rate);
    }
    return best;
  }

  @Property(tries = 300, seed = "3")
  void endsWithinItsPrecisionOfTheTrueCapacity(
      @ForAll @IntRange(min = 10, max = 40_000_000) int capacity,
      @ForAll @IntRange(min = 1, max = 50_000_000) int first,
      @ForAll @IntRange(min = 2, max = 100) int percent) {
    double best = search(first, percent / 100.0, rate -> rate <= capacity);

    assertThat(best).isBetween(capacity / (1 + percent / 100.0), (double) capacity);
  }

  @Example
  void oneHiccupDoesNotCapTheSearch() {
    assertThat(search(1_000, 0.1, rate -> tried.size() != 2 && rate <= 50_000))
        .isGreaterThan(45_000);
  }

  @Example
  void endsWhenNothingOrEverythingIsKept() {
    assertThat(search(1_000, 0.1, rate -> false)).isZero();
    assertThat(search(1_000, 0.1, rate -> true)).isEqualTo(50_000_000);
  }

  @Example
  void aRateThatWasFarOutOfReachIsNotTriedAgain() {
    assertThat(new RateSearch(0.1).after(4_000, Step.Outcome.MISSED, 2_000)).hasValue(1_000);
  }
}
