package io.redquake.reports.analysis;

import org.jspecify.annotations.Nullable;

/**
 * How long latency took to return once a fault was lifted. Time in which another fault was active
 * is left out. Intervals blur the moment, hence two bounds.
 *
 * @param atMostMillis null if recovery was never seen, or there was no earlier latency to return to
 */
public record Recovery(long atLeastMillis, @Nullable Long atMostMillis) {
  static final Recovery UNKNOWN = new Recovery(0, null);
}
