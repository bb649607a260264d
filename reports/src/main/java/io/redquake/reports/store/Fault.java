package io.redquake.reports.store;

import io.redquake.reports.facts.Fact;
import org.jspecify.annotations.Nullable;

/**
 * A fault's two records together.
 *
 * @param end null if the run ended first
 */
public record Fault(Fact.FaultStart start, Fact.@Nullable FaultEnd end) {

  public long startMillis() {
    return start.startMillis();
  }

  /** When it was lifted, or the end of time if it never was. */
  public long endMillis() {
    return end == null ? Long.MAX_VALUE : Math.max(end.endMillis(), startMillis());
  }

  public String kind() {
    return start.kind();
  }
}
