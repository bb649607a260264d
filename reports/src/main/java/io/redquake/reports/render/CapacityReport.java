package io.redquake.reports.render;

import io.redquake.reports.capacity.Capacity;
import io.redquake.reports.capacity.CapacityPlan;
import io.redquake.reports.capacity.Step;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.Requirement;
import io.redquake.reports.facts.Threshold;
import io.redquake.reports.render.Summary.Tile;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.text.Show;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The reports of a search for capacity. */
public record CapacityReport(Capacity capacity, Summary summary) implements Report {

  public static CapacityReport read(Path directory) throws IOException {
    CapacityPlan search = RunFiles.read(directory.resolve(RunFiles.CAPACITY), CapacityPlan.class);
    Capacity capacity = Capacity.read(directory, search);
    Step first = capacity.steps().getFirst();
    Plan plan = first.plan();
    String load =
        "%s of %s on %s, pipeline %d; %s"
            .formatted(
                Show.count(capacity.steps().size(), "step"),
                Show.millis(plan.load().durationMillis()),
                Show.count(plan.load().connections(), "connection"),
                plan.load().pipeline(),
                plan.thresholds().stream().map(Threshold::text).collect(Collectors.joining(", ")));
    return new CapacityReport(
        capacity,
        new Summary(
            plan.name(),
            first.server(),
            load,
            capacity.judgement(search.finished()),
            capacity.best().map(best -> tiles(best, capacity)).orElse(List.of()),
            List.of(table(capacity)),
            search.command(),
            plan.startEpochMillis(),
            capacity.steps().size() * plan.load().durationMillis() / 1000.0));
  }

  private static List<Tile> tiles(Step best, Capacity capacity) {
    String limit =
        capacity.generatorWasLimit()
            ? "or more: the generator was the limit"
            : capacity
                .limit()
                .map(step -> Show.rate(step.rate()) + " was not kept")
                .orElse("or more");
    return List.of(
        new Tile("Capacity", Show.rate(best.rate()), limit),
        new Tile("p99 there", Show.nanos(best.p99Nanos()), "median " + Show.nanos(best.p50Nanos())),
        new Tile("Server CPU", Show.percent(best.serverCpuShare()), "of one core"),
        new Tile("Generator", Show.percent(best.generatorBusyShare()), "its busiest thread"));
  }

  private static List<Step> byRate(Capacity capacity) {
    return capacity.steps().stream().sorted(Comparator.comparingDouble(Step::rate)).toList();
  }

  private static Table table(Capacity capacity) {
    Table table =
        Table.of(
            "Steps",
            "outcome",
            "asked",
            "achieved",
            "p50",
            "p99",
            "p99.9",
            "errors",
            "server CPU",
            "generator");
    for (Step step : byRate(capacity)) {
      table.add(
          Show.word(step.outcome()),
          Show.rate(step.rate()),
          Show.rate(step.throughput()),
          Show.nanos(step.p50Nanos()),
          Show.nanos(step.p99Nanos()),
          Show.nanos(step.p999Nanos()),
          Show.percent(step.errorShare()),
          Show.percent(step.serverCpuShare()),
          Show.percent(step.generatorBusyShare()));
    }
    return table;
  }

  @Override
  public List<Table> details() {
    Table table = Table.of("Rates that were not kept", "folder", "asked", "why");
    byRate(capacity).stream()
        .filter(step -> step.outcome() != Step.Outcome.KEPT)
        .forEach(step -> table.add(step.folder(), Show.rate(step.rate()), step.reason()));
    return List.of(table);
  }

  @Override
  public ObjectNode result() {
    ObjectNode result =
        Json.result("capacity", summary)
            .put("capacity", capacity.best().map(Step::rate).orElse(null))
            .put("limit", capacity.limit().map(Step::rate).orElse(null))
            .put("generatorWasLimit", capacity.generatorWasLimit());
    ArrayNode steps = result.putArray("steps");
    for (Step step : capacity.steps()) {
      steps
          .addObject()
          .put("folder", step.folder())
          .put("rate", step.rate())
          .put("outcome", Show.word(step.outcome()))
          .put("reason", step.reason())
          .put("throughput", step.throughput())
          .put("errorShare", step.errorShare())
          .putObject("latencyMicros")
          .put("p50", Json.micros(step.p50Nanos()))
          .put("p99", Json.micros(step.p99Nanos()))
          .put("p999", Json.micros(step.p999Nanos()));
    }
    return result;
  }

  @Override
  public String html() {
    return Html.page("capacity.jte", this);
  }

  /** What the page's script draws: the steps in the order of the throughput that they reached. */
  public ObjectNode charts() {
    List<Step> steps =
        capacity.steps().stream()
            .filter(step -> step.throughput() != null)
            .sorted(Comparator.comparing(step -> Objects.requireNonNull(step.throughput())))
            .toList();
    ObjectNode data =
        Json.object().put("capacity", capacity.best().map(Step::throughput).orElse(null));
    data.set("throughput", Series.of(steps, Step::throughput));
    data.set("p50", Series.of(steps, step -> Series.millis(step.p50Nanos())));
    data.set("p99", Series.of(steps, step -> Series.millis(step.p99Nanos())));
    data.set("p999", Series.of(steps, step -> Series.millis(step.p999Nanos())));
    data.set("server", Series.of(steps, Step::serverCpuShare));
    data.set("generator", Series.of(steps, Step::generatorBusyShare));
    ArrayNode limits = data.putArray("limits");
    for (Threshold threshold : capacity.steps().getFirst().plan().thresholds()) {
      if (threshold.requirement().metric() == Requirement.Metric.PERCENTILE) {
        limits
            .addObject()
            .put("label", Show.plain(threshold.text()))
            .put("millis", threshold.requirement().limit() / 1e6);
      }
    }
    return data;
  }
}
