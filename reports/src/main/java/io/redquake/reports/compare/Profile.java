package io.redquake.reports.compare;

import io.redquake.reports.analysis.Analysis;
import java.io.IOException;
import java.util.List;

/** All that is needed to compare a single run with another. Stored as {@code baseline.json}. */
public record Profile(Circumstances circumstances, Figures whole, List<Figures> parts) {

  public static Profile of(Analysis analysis) throws IOException {
    return new Profile(
        Circumstances.of(analysis.run()), Figures.of(analysis), Figures.ofParts(analysis));
  }
}
