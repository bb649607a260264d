package io.redquake.reports.compare;

import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.store.Slice;
import java.io.IOException;
import java.util.List;

/**
 * All that is needed to compare a single run with another. Stored as {@code baseline.json}.
 *
 * @param stallMicros the generator's longest delay in an interval, on average: how busy its host
 *     was
 */
public record Profile(
    Circumstances circumstances, Figures whole, List<Figures> parts, double stallMicros) {

  public static Profile of(Analysis analysis) throws IOException {
    double stallNanos =
        analysis.run().slices().stream().mapToLong(Slice::generatorStallNanos).average().orElse(0);
    return new Profile(
        Circumstances.of(analysis.run()),
        Figures.of(analysis),
        Figures.ofParts(analysis),
        stallNanos / 1000);
  }
}
