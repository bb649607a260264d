package io.redquake.reports.render;

import io.redquake.reports.analysis.Tally;
import io.redquake.reports.store.RunFiles;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;

/** Arrays of numbers for the charts, with no more digits than a chart can show. */
final class Series {
  private static final MathContext DIGITS = new MathContext(4);
  // The percentile plot's axis counts nines: 1 is p90, 2 is p99.
  private static final int POINTS_PER_NINE = 20;
  private static final int MOST_NINES = 7;

  private Series() {}

  static <T> ArrayNode of(List<T> items, Function<T, @Nullable Number> value) {
    ArrayNode series = RunFiles.JSON.createArrayNode();
    for (T item : items) {
      Number number = value.apply(item);
      if (number == null || !Double.isFinite(number.doubleValue())) {
        series.addNull();
      } else {
        double rounded = new BigDecimal(number.doubleValue(), DIGITS).doubleValue();
        if (rounded == Math.rint(rounded)) {
          series.add((long) rounded);
        } else {
          series.add(rounded);
        }
      }
    }
    return series;
  }

  static @Nullable Double millis(@Nullable Number nanos) {
    return nanos == null ? null : nanos.doubleValue() / 1e6;
  }

  /** Milliseconds at every twentieth of a nine, for as far as the samples go. */
  static ArrayNode percentiles(Histogram nanos) {
    List<Double> percentiles =
        IntStream.rangeClosed(0, POINTS_PER_NINE * MOST_NINES)
            .mapToObj(point -> 100 - 100 * Math.pow(10, (double) -point / POINTS_PER_NINE))
            .takeWhile(percentile -> nanos.getTotalCount() >= Tally.samplesNeeded(percentile))
            .toList();
    return of(percentiles, percentile -> millis(nanos.getValueAtPercentile(percentile)));
  }
}
