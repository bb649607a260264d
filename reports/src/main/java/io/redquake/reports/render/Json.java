package io.redquake.reports.render;

import io.redquake.reports.compare.Ratio;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Finding;
import io.redquake.reports.verdict.Judgement;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The parts that every kind of {@code result.json} has. */
final class Json {
  private Json() {}

  static ObjectNode object() {
    return RunFiles.JSON.createObjectNode();
  }

  static ObjectNode result(String kind, Summary summary) {
    Judgement judgement = summary.judgement();
    ObjectNode result =
        object()
            .put("format", RunFiles.FORMAT)
            .put("kind", kind)
            .put("name", summary.name())
            .put("verdict", judgement.verdict().word())
            .put("exitCode", judgement.verdict().exitCode());
    judgement.reasons().forEach(result.putArray("reasons")::add);
    judgement.remarks().forEach(result.putArray("notes")::add);
    return result.put("command", summary.command());
  }

  static void findings(ArrayNode into, Judgement judgement, Finding.Subject subject) {
    for (Finding finding : judgement.about(subject)) {
      into.addObject()
          .put("name", finding.name())
          .put("outcome", finding.verdict().word())
          .put("explanation", finding.detail());
    }
  }

  static ObjectNode percentiles(Histogram nanos) {
    return object()
        .put("p50", micros(nanos, 50))
        .put("p95", micros(nanos, 95))
        .put("p99", micros(nanos, 99))
        .put("p999", micros(nanos, 99.9))
        .put("max", micros(nanos, 100));
  }

  private static @Nullable Double micros(Histogram nanos, double percentile) {
    return nanos.getTotalCount() == 0 ? null : micros(nanos.getValueAtPercentile(percentile));
  }

  static @Nullable Double micros(@Nullable Number nanos) {
    return nanos == null ? null : nanos.doubleValue() / 1000;
  }

  static ObjectNode ratio(Ratio ratio, String baseline, String candidate) {
    return object()
        .put("metric", ratio.metric().id())
        .put("operation", ratio.metric().operation())
        .put("baseline", baseline)
        .put("candidate", candidate)
        .put("unit", ratio.metric().unit())
        .put("baselineValue", ratio.baselineValue())
        .put("candidateValue", ratio.candidateValue())
        .put("ratio", ratio.ratio())
        .put("low", ratio.bounded() ? Double.valueOf(ratio.low()) : null)
        .put("high", ratio.bounded() ? Double.valueOf(ratio.high()) : null)
        .put("outcome", Show.word(ratio.outcome()));
  }
}
