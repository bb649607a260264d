package io.redquake.reports.render;

import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.analysis.FaultWindow;
import io.redquake.reports.analysis.GeneratorLoad;
import io.redquake.reports.analysis.ServerUsage;
import io.redquake.reports.analysis.Spike;
import io.redquake.reports.analysis.Tally;
import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.ServerSample;
import io.redquake.reports.facts.Threshold.Period;
import io.redquake.reports.store.Run;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Finding;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A run's {@code result.json}. Names in it are a contract; what was not measured is null. */
final class RunJson {
  private RunJson() {}

  static ObjectNode of(RunReport report) {
    Analysis analysis = report.analysis();
    Run run = analysis.run();
    Plan plan = run.plan();
    ObjectNode result = Json.result("run", report.summary());
    result
        .put("target", plan.target())
        .put("seed", plan.seed())
        .put("startedAt", Instant.ofEpochMilli(plan.startEpochMillis()).toString())
        .put("measuredMillis", run.measuredMillis())
        .put("loop", plan.load().closedLoop() ? "closed" : "open")
        .put("latencyIsServiceTimeOnly", plan.load().closedLoop())
        .put("askedRate", analysis.askedRate());
    putTally(result, analysis, analysis.total(), Period.ALL);
    result.set("generator", generator(analysis.generator()));
    result.set("server", server(analysis));
    run.all(Check.class).stream().map(RunJson::check).forEach(result.putArray("checks")::add);
    result.set("lostWrites", loss(analysis.loss(check -> true)));
    Json.findings(
        result.putArray("thresholds"), report.summary().judgement(), Finding.Subject.THRESHOLD);
    analysis.periods().windows().stream()
        .map(RunJson::fault)
        .forEach(result.putArray("faults")::add);
    ObjectNode periods = result.putObject("periods");
    for (Period period : List.of(Period.STEADY, Period.FAULTS)) {
      ObjectNode node = periods.putObject(Show.word(period)).put("millis", analysis.millis(period));
      putTally(node, analysis, analysis.select(any -> true, period), period);
    }
    ArrayNode operations = result.putArray("byOperation");
    for (int i = 0; i < plan.operations().size(); i++) {
      Plan.Operation operation = plan.operations().get(i);
      ObjectNode node =
          operations
              .addObject()
              .put("workload", operation.workload())
              .put("name", operation.name());
      putTally(node, analysis, analysis.operation(i, Period.ALL), Period.ALL);
    }
    result.putPOJO("errors", analysis.errors());
    report.spikes().worst().stream().map(RunJson::spike).forEach(result.putArray("spikes")::add);
    run.all(Fact.Figure.class).stream()
        .map(RunJson::figure)
        .forEach(result.putArray("figures")::add);
    ArrayNode nodes = result.putArray("nodes");
    run.all(Fact.NodeLoad.class).forEach(node -> nodes.add(node(node, analysis.shareOf(node))));
    ArrayNode comparisons = result.putArray("comparisons");
    report.baseline().forEach(ratio -> comparisons.add(Json.ratio(ratio, "baseline", plan.name())));
    return result.put("version", plan.version()).putPOJO("host", plan.host());
  }

  private static void putTally(ObjectNode node, Analysis analysis, Tally tally, Period period) {
    Counts counts = tally.counts();
    node.putObject("operations")
        .put("scheduled", counts.scheduled())
        .put("ok", counts.ok())
        .put("failed", counts.failed())
        .put("unknown", counts.unknown())
        .put("unsent", counts.unsent())
        .put("expected", counts.expected());
    node.put("errorShare", tally.errorShare());
    node.put("throughput", analysis.throughput(tally, period));
    node.set("latencyMicros", Json.percentiles(tally.latency()));
    node.set("serviceMicros", Json.percentiles(tally.service()));
  }

  private static ObjectNode figure(Fact.Figure figure) {
    return Json.object()
        .put("workload", figure.workload())
        .put("name", figure.name())
        .put("value", Double.isFinite(figure.value()) ? Double.valueOf(figure.value()) : null)
        .put("unit", figure.unit());
  }

  private static ObjectNode node(Fact.NodeLoad node, @Nullable Double share) {
    boolean used = node.load() > 0;
    return Json.object()
        .put("node", node.node())
        .put("role", node.role())
        .put("share", share)
        .put("ok", node.ok())
        .put("errors", node.errors())
        .put("redirects", node.redirects())
        .set(
            "latencyMicros",
            Json.object()
                .put("p50", used ? Long.valueOf(node.p50Micros()) : null)
                .put("p99", used ? Long.valueOf(node.p99Micros()) : null)
                .put("max", used ? Long.valueOf(node.maxMicros()) : null));
  }

  private static ObjectNode generator(GeneratorLoad generator) {
    return Json.object()
        .put("cpuSeconds", generator.cpuSeconds())
        .put("busyShare", generator.busyShare())
        .put("wasLimit", generator.wasLimit())
        .set("lagMicros", Json.percentiles(generator.lag()));
  }

  private static ObjectNode server(Analysis analysis) {
    Fact.Server server = analysis.run().last(Fact.Server.class).orElse(null);
    ServerUsage usage = analysis.server();
    Double evictions = usage.rise(ServerSample::evictions);
    return Json.object()
        .put("product", server == null ? null : server.product())
        .put("version", server == null ? null : server.version())
        .put("cpuShare", usage.cpuShare())
        .put("cpuMicrosPerOperation", Json.micros(usage.cpuNanosPerOperation()))
        .put("peakMemoryBytes", usage.peak(ServerSample::memoryBytes))
        .put("evictions", evictions == null ? null : Long.valueOf(evictions.longValue()))
        .put("hitRatio", usage.hitRatio())
        .set("settings", server == null ? null : RunFiles.JSON.valueToTree(server.settings()));
  }

  static ObjectNode check(Check check) {
    return Json.object()
        .put("workload", check.workload())
        .put("name", check.name())
        .put("outcome", Show.word(check.outcome()))
        .put("explanation", check.explanation())
        .put("judged", check.judged())
        .putPOJO("witness", check.witness())
        .set("lostWrites", loss(check.loss()));
  }

  private static @Nullable ObjectNode loss(Check.@Nullable Loss loss) {
    if (loss == null) {
      return null;
    }
    Long nanos = loss.windowNanos();
    return Json.object()
        .put("count", loss.writes())
        .put("exact", loss.exact())
        .put("windowMillis", nanos == null ? null : Double.valueOf(nanos / 1e6));
  }

  private static ObjectNode fault(FaultWindow window) {
    Fact.FaultEnd end = window.fault().end();
    return Json.object()
        .put("kind", window.fault().kind())
        .put("description", window.fault().start().description())
        .put("startMillis", window.fault().startMillis())
        .put("endMillis", end == null ? null : Long.valueOf(end.endMillis()))
        .put("tookEffect", end == null ? null : Boolean.valueOf(end.tookEffect()))
        .put("healed", end == null ? null : Boolean.valueOf(end.healed()))
        .put("evidence", end == null ? null : end.evidence())
        .put("windowEndMillis", window.endMillis())
        .put("operationsHit", window.operations())
        .put("errors", window.errors())
        .put("worstLatencyMicros", Json.micros(window.worstNanos()))
        .put("unavailableMillis", window.unavailableMillis())
        .put("recoveryMillis", window.recovery().atMostMillis());
  }

  private static ObjectNode spike(Spike spike) {
    ObjectNode node =
        Json.object()
            .put("startMillis", spike.startMillis())
            .put("endMillis", spike.endMillis())
            .put("worstLatencyMicros", Json.micros(spike.peakNanos()))
            .put("cause", spike.title());
    ArrayNode causes = node.putArray("evidence");
    for (Spike.Cause cause : spike.causes()) {
      causes.addObject().put("kind", Show.word(cause.kind())).put("text", cause.evidence());
    }
    return node;
  }
}
