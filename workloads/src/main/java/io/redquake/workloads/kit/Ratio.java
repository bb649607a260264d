package io.redquake.workloads.kit;

import io.redquake.workloads.api.Figure;
import io.redquake.workloads.api.Operation;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** A figure that is one count over another, kept by several threads for the measured phase. */
public final class Ratio {
  private final String name;
  private final String unit;
  private final LongAdder numerator = new LongAdder();
  private final LongAdder denominator = new LongAdder();

  private Ratio(String name, String unit) {
    this.name = name;
    this.unit = unit;
  }

  public static Ratio percent(String name) {
    return new Ratio(name, "%");
  }

  public static Ratio plain(String name) {
    return new Ratio(name, "");
  }

  /** Counts a case that does or does not belong to the numerator. */
  public void count(Operation operation, boolean holds) {
    add(operation, holds ? 1 : 0, 1);
  }

  public void add(Operation operation, long above, long below) {
    if (operation.measured()) {
      add(above, below);
    }
  }

  public void add(long above, long below) {
    numerator.add(above);
    denominator.add(below);
  }

  /** The figures of those ratios for which something was counted. */
  public static List<Figure> figures(Ratio... ratios) {
    return Stream.of(ratios)
        .filter(ratio -> ratio.denominator.sum() > 0)
        .map(Ratio::figure)
        .toList();
  }

  private Figure figure() {
    double scale = unit.isEmpty() ? 1 : 100;
    return new Figure(name, scale * numerator.sum() / denominator.sum(), unit);
  }
}
