package io.redquake.reports.render;

import io.redquake.reports.compare.Comparison;
import io.redquake.reports.compare.Figures;
import io.redquake.reports.compare.Metric;
import io.redquake.reports.compare.Side;
import io.redquake.reports.text.Show;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The data behind a comparison's overlaid charts, for all operations and then for each. */
final class ComparisonCharts {
  private ComparisonCharts() {}

  static ObjectNode of(Comparison comparison) {
    boolean single = comparison.plannedRounds() == 1;
    ObjectNode data =
        Json.object()
            .put("step", single ? "part of the run" : "round")
            .put("closedLoop", comparison.baseline().first().plan().load().closedLoop());
    ArrayNode sides = data.putArray("sides");
    for (Side side : comparison.sides()) {
      List<Figures> steps = single ? parts(side) : side.completedFigures();
      ArrayNode operations =
          sides.addObject().put("name", Show.plain(side.name())).putArray("operations");
      operations.add(operation(side, steps, null));
      comparison.operations().forEach(name -> operations.add(operation(side, steps, name)));
    }
    return data;
  }

  private static List<Figures> parts(Side side) {
    try {
      return Figures.ofParts(side.first());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ObjectNode operation(Side side, List<Figures> steps, @Nullable String name) {
    ObjectNode node = Json.object().set("latency", Series.percentiles(side.tally(name).latency()));
    for (Metric.Kind kind : Metric.Kind.values()) {
      node.set(
          new Metric(kind, null).id(), Series.of(steps, step -> step.get(new Metric(kind, name))));
    }
    return node;
  }
}
