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
import java.util.stream.Collectors;

/** What a run directory holds. */
public final class Run {
  private final Path directory;
  private final Plan plan;
  private final List<Slice> slices;
  private final List<Fact> facts;
  private final Map<Class<?>, List<Fact>> factsByType;

  Run(Path directory, Plan plan, List<Slice> slices, List<Fact> facts) {
    this.directory = directory;
    this.plan = plan;
    this.slices = slices;
    this.facts = facts;
    factsByType = facts.stream().collect(Collectors.groupingBy(Fact::getClass));
  }

  public Path directory() {
    return directory;
  }

  public Plan plan() {
    return plan;
  }

  public List<Slice> slices() {
    return slices;
  }

  /** All but the plan and the intervals, in the order written. */
  public List<Fact> facts() {
    return facts;
  }

  public <T extends Fact> List<T> all(Class<T> type) {
    return factsByType.getOrDefault(type, List.of()).stream().map(type::cast).toList();
  }

  public <T extends Fact> Optional<T> last(Class<T> type) {
    return Optional.ofNullable(factsByType.get(type)).map(List::getLast).map(type::cast);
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
