package io.redquake.reports.store;

import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Plan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a run directory holds.
 *
 * @param facts all but the plan and the intervals, in the order written
 */
public record Run(Path directory, Plan plan, List<Slice> slices, List<Fact> facts) {

  public <T extends Fact> List<T> all(Class<T> type) {
    return facts.stream().filter(type::isInstance).map(type::cast).toList();
  }

  public <T extends Fact> Optional<T> last(Class<T> type) {
    return all(type).reversed().stream().findFirst();
  }

  public boolean completed() {
    return last(Fact.End.class).filter(e -> e.status() == Fact.End.Status.COMPLETED).isPresent();
  }

  /** In the order in which they started. */
  public List<Fault> faults() {
    Map<Integer, Fact.FaultEnd> ends = new HashMap<>();
    all(Fact.FaultEnd.class).forEach(end -> ends.put(end.id(), end));
    return all(Fact.FaultStart.class).stream()
        .map(start -> new Fault(start, ends.get(start.id())))
        .sorted(Comparator.comparingLong(Fault::startMillis))
        .toList();
  }

  /** The end of the last interval. */
  public long endMillis() {
    return slices.isEmpty() ? 0 : slices.getLast().endMillis();
  }

  /** How much of the measured phase took place. */
  public long measuredMillis() {
    long planned = plan.load().durationMillis();
    return completed() ? planned : Math.min(planned, endMillis());
  }

  /** The server's product and version, or the target's spelling if it did not say. */
  public String serverName() {
    return last(Fact.Server.class)
        .filter(server -> server.product() != null)
        .map(server -> server.product() + (server.version() == null ? "" : " " + server.version()))
        .orElse(plan.target());
  }

  /** Opens the histograms of each operation, which follow the order of {@link #slices}. */
  public HistogramLog histograms() throws IOException {
    return new HistogramLog(directory);
  }
}
