package io.redquake.reports.analysis;

import io.redquake.reports.facts.Counts;
import io.redquake.reports.store.Run;
import io.redquake.reports.store.Slice;
import io.redquake.reports.store.SparseHistogram;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Latency over time, for all operations and for each. A long run has several slices to a step,
 * whose histograms are added, so that the report's size has a bound.
 */
public final class Timeline {
  public static final List<Double> PERCENTILES = List.of(50.0, 95.0, 99.0, 100.0);
  public static final int HEAT_ROWS_PER_DECADE = 10;

  private static final int MAX_STEPS = 3_600;
  private static final int MAX_POINTS = 40_000;

  /**
   * One step of one line.
   *
   * @param nanos the {@link #PERCENTILES}, null where too few samples support one
   * @param heatFrom the row of the lowest latency; row r starts at 10^(r/10) ns
   * @param heat a digit for each row from there up: 0 for no operation, 9 for over a third of them,
   *     and one less for each factor of about three
   */
  public record Point(Counts counts, List<@Nullable Long> nanos, int heatFrom, String heat) {}

  /** The points of one operation, or of all. */
  private static final class Line {
    final List<Point> points = new ArrayList<>();
    final Histogram latency = new Histogram(3);
    Counts counts = Counts.NONE;

    void add(Counts more, SparseHistogram moreLatency) {
      counts = counts.plus(more);
      moreLatency.addTo(latency);
    }

    void endStep() {
      List<@Nullable Long> nanos = new ArrayList<>();
      PERCENTILES.forEach(percentile -> nanos.add(Tally.supported(latency, percentile)));
      int from = row(latency.getMinValue());
      StringBuilder heat = new StringBuilder();
      for (int row = from;
          latency.getTotalCount() > 0 && row <= row(latency.getMaxValue());
          row++) {
        long low = row == from ? 0 : latency.nextNonEquivalentValue(rowStart(row));
        long count = latency.getCountBetweenValues(low, rowStart(row + 1));
        double share = (double) count / latency.getTotalCount();
        heat.append(count == 0 ? 0 : Math.clamp((long) Math.ceil(9 + 2 * Math.log10(share)), 1, 9));
      }
      points.add(new Point(counts, nanos, from, heat.toString()));
      counts = Counts.NONE;
      latency.reset();
    }

    static int row(long nanos) {
      return (int) (HEAT_ROWS_PER_DECADE * Math.log10((double) Math.max(1, nanos)));
    }

    static long rowStart(int row) {
      return (long) Math.pow(10, (double) row / HEAT_ROWS_PER_DECADE);
    }
  }

  private final List<Slice> slices;
  private final int slicesPerStep;
  private final List<List<Slice>> steps = new ArrayList<>();
  private final Line total = new Line();
  private final List<Line> operations;

  Timeline(Run run) {
    slices = run.slices();
    int operationCount = run.plan().operations().size();
    operations = Stream.generate(Line::new).limit(operationCount).toList();
    int mostSteps = Math.clamp(MAX_POINTS / (operationCount + 1), 1, MAX_STEPS);
    // The slack keeps an hour's run at full detail despite its drain.
    slicesPerStep = Math.max(1, Math.ceilDiv(slices.size(), mostSteps + mostSteps / 20));
  }

  void add(int operation, Counts counts, SparseHistogram latency) {
    operations.get(operation).add(counts, latency);
    total.add(counts, latency);
  }

  void endSlice(int slice) {
    if ((slice + 1) % slicesPerStep == 0 || slice + 1 == slices.size()) {
      steps.add(slices.subList(steps.size() * slicesPerStep, slice + 1));
      total.endStep();
      operations.forEach(Line::endStep);
    }
  }

  /** The slices of each step. */
  public List<List<Slice>> steps() {
    return steps;
  }

  public List<Point> total() {
    return total.points;
  }

  public List<Point> operation(int index) {
    return operations.get(index).points;
  }
}
