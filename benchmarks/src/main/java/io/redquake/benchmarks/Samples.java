package io.redquake.benchmarks;

import java.util.ArrayList;
import java.util.List;

/** One figure's values over the rounds of a benchmark. */
public final class Samples {
  private final List<Double> values = new ArrayList<>();

  public void add(double value) {
    values.add(value);
    values.sort(null);
  }

  public double median() {
    return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
  }

  /** The median and the range. */
  @Override
  public String toString() {
    return values.isEmpty()
        ? "not run"
        : "%.2f (%.2f to %.2f)".formatted(median(), values.getFirst(), values.getLast());
  }
}
