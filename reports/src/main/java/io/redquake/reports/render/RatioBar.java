package io.redquake.reports.render;

import io.redquake.reports.compare.Ratio;
import java.util.List;

/** A logarithmic axis around 1, wide enough for some ratios, on which to draw their intervals. */
public record RatioBar(double reach) {
  private static final List<Double> REACHES = List.of(1.25, 1.5, 2.0, 4.0, 10.0, 100.0);

  public static RatioBar fitting(List<Ratio> ratios) {
    double farthest =
        ratios.stream().mapToDouble(r -> Math.max(r.ratio(), 1 / r.ratio())).max().orElse(1);
    return new RatioBar(
        REACHES.stream().filter(reach -> reach >= 1.15 * farthest).findFirst().orElse(1000.0));
  }

  /** From 0 to 1; what lies beyond the axis is at its end. */
  public double place(double ratio) {
    return Math.clamp(0.5 + Math.log(ratio) / Math.log(reach) / 2, 0, 1);
  }
}
