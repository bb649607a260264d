package io.redquake.reports.render;

import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.analysis.FaultWindow;
import io.redquake.reports.analysis.ServerUsage;
import io.redquake.reports.analysis.Spike;
import io.redquake.reports.analysis.Spikes;
import io.redquake.reports.analysis.Tally;
import io.redquake.reports.analysis.Timeline;
import io.redquake.reports.facts.Interval;
import io.redquake.reports.facts.ServerSample;
import io.redquake.reports.facts.Threshold.Period;
import io.redquake.reports.store.Slice;
import io.redquake.reports.text.Show;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The data behind a run's charts. Times are in seconds and latencies in milliseconds. */
final class RunCharts {
  private static final int ERROR_KINDS_DRAWN = 5;
  private static final int MOST_SERVER_POINTS = 3_600;
  // A rate over the sliver of an interval that a run may end with would be noise.
  private static final long SHORTEST_RATE_MILLIS = 100;

  private final Analysis analysis;
  private final List<List<Slice>> steps;

  private RunCharts(Analysis analysis) {
    this.analysis = analysis;
    steps = analysis.timeline().steps();
  }

  static ObjectNode of(Analysis analysis, Spikes spikes) {
    RunCharts charts = new RunCharts(analysis);
    ObjectNode data = charts.wholeLoad();
    ArrayNode operations = data.putArray("operations");
    operations.add(
        charts.operation(
            analysis.timeline().total(), period -> analysis.select(any -> true, period)));
    for (int i = 0; i < analysis.plan().operations().size(); i++) {
      int index = i;
      operations.add(
          charts.operation(
              analysis.timeline().operation(i), period -> analysis.operation(index, period)));
    }
    data.set("server", charts.server());
    ArrayNode faults = data.putArray("faults");
    for (FaultWindow window : analysis.periods().windows()) {
      faults
          .addObject()
          .put("label", Show.plain(window.fault().kind()))
          .put("start", window.fault().startMillis() / 1000.0)
          .put("end", Math.min(window.fault().endMillis(), window.endMillis()) / 1000.0)
          .put("recovered", window.endMillis() / 1000.0);
    }
    ArrayNode marks = data.putArray("spikes");
    for (Spike spike : spikes.worst()) {
      marks.addObject().put("at", spike.peakMillis() / 1000.0).put("peak", spike.peakNanos() / 1e6);
    }
    return data;
  }

  private ObjectNode wholeLoad() {
    boolean closed = analysis.plan().load().closedLoop();
    ObjectNode data = Json.object().put("closedLoop", closed);
    ArrayNode edges = data.putArray("edges").add(0);
    steps.forEach(step -> edges.add(step.getLast().endMillis() / 1000.0));
    data.set(
        "asked", Series.of(steps, step -> closed ? null : rate(step, s -> s.interval().due())));
    data.set("lag", Series.of(steps, step -> closed ? null : worst(step, Slice::worstLagNanos)));
    data.set("pause", Series.of(steps, step -> worst(step, s -> s.interval().pauseNanos())));
    data.set("busy", Series.of(steps, step -> step.getFirst().interval().busyShare()));
    List<String> kinds = analysis.errors().stream().map(Interval.ErrorCount::kind).toList();
    ArrayNode errors = data.putArray("errors");
    for (int i = 0; i < Math.min(kinds.size(), ERROR_KINDS_DRAWN + 1); i++) {
      List<String> drawn = kinds.subList(i, i < ERROR_KINDS_DRAWN ? i + 1 : kinds.size());
      errors
          .addObject()
          .put("kind", drawn.size() == 1 ? Show.plain(drawn.getFirst()) : "other")
          .set("counts", Series.of(steps, step -> errors(step, drawn)));
    }
    return data;
  }

  private static long errors(List<Slice> step, List<String> kinds) {
    return step.stream()
        .flatMap(slice -> slice.interval().errors().stream())
        .filter(error -> kinds.contains(error.kind()))
        .mapToLong(Interval.ErrorCount::count)
        .sum();
  }

  private static @Nullable Double worst(List<Slice> step, ToLongFunction<Slice> nanos) {
    long worst = step.stream().mapToLong(nanos).max().orElse(0);
    return Series.millis(worst);
  }

  private static @Nullable Double rate(List<Slice> step, ToLongFunction<Slice> count) {
    return rate(step, step.stream().mapToLong(count).sum());
  }

  static @Nullable Double rate(List<Slice> step, long count) {
    long millis = step.getLast().endMillis() - step.getFirst().startMillis();
    return millis < SHORTEST_RATE_MILLIS ? null : count * 1000.0 / millis;
  }

  private ObjectNode operation(List<Timeline.Point> points, Function<Period, Tally> tally) {
    ObjectNode node = Json.object();
    for (int i = 0; i < Timeline.PERCENTILES.size(); i++) {
      int index = i;
      node.set(
          Show.percentile(Timeline.PERCENTILES.get(i)),
          Series.of(points, point -> Series.millis(point.nanos().get(index))));
    }
    List<Integer> indexes = IntStream.range(0, points.size()).boxed().toList();
    node.set("ok", Series.of(indexes, i -> rate(steps.get(i), points.get(i).counts().ok())));
    node.set("heatFrom", Series.of(points, Timeline.Point::heatFrom));
    points.stream().map(Timeline.Point::heat).forEach(node.putArray("heat")::add);
    Tally all = tally.apply(Period.ALL);
    node.set("latency", Series.percentiles(all.latency()));
    node.set("service", Series.percentiles(all.service()));
    node.set("steady", Series.percentiles(tally.apply(Period.STEADY).latency()));
    node.set("faulty", Series.percentiles(tally.apply(Period.FAULTS).latency()));
    return node;
  }

  private ObjectNode server() {
    List<ServerUsage.Step> all =
        analysis.serverThroughout().around(0, analysis.run().endMillis()).steps();
    int perPoint = Math.max(1, Math.ceilDiv(all.size(), MOST_SERVER_POINTS));
    double[] spacings = all.stream().mapToDouble(ServerUsage.Step::seconds).sorted().toArray();
    ObjectNode node = Json.object();
    ArrayNode times = node.putArray("times");
    List<ServerUsage> points = new ArrayList<>();
    for (int i = 0; i < all.size(); i += perPoint) {
      List<ServerUsage.Step> some = all.subList(i, Math.min(all.size(), i + perPoint));
      // A line across the time that the server was away would pass for readings.
      boolean away = some.size() == 1 && some.getFirst().seconds() > 2.5 * spacings[all.size() / 2];
      times.add((some.getFirst().from().atMillis() + some.getLast().to().atMillis()) / 2000.0);
      points.add(
          away
              ? new ServerUsage(List.of(), List.of())
              : new ServerUsage(some, List.of(some.getLast().to())));
    }
    node.set("cpu", Series.of(points, ServerUsage::cpuShare));
    node.set("memory", Series.of(points, point -> point.peak(ServerSample::memoryBytes)));
    node.set("resident", Series.of(points, point -> point.peak(ServerSample::residentBytes)));
    node.set("evictions", Series.of(points, point -> point.perSecond(ServerSample::evictions)));
    node.set("expirations", Series.of(points, point -> point.perSecond(ServerSample::expirations)));
    node.set("hits", Series.of(points, ServerUsage::hitRatio));
    return node;
  }
}
