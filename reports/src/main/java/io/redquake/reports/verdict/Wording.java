package io.redquake.reports.verdict;

import io.redquake.reports.analysis.Recovery;
import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.text.Show;
import java.util.DoubleSummaryStatistics;
import java.util.stream.DoubleStream;

/** Phrases that several reports share. */
public final class Wording {
  public static final String CLOSED_LOOP =
      "Closed loop: latency is service time only, since nothing falls due while the server stalls."
          + " Set a rate to measure what callers would wait.";

  private Wording() {}

  public static String loss(Check.Loss loss) {
    if (loss.writes() == 0) {
      return "No acknowledged write was lost.";
    }
    return (loss.exact() ? "" : "At least ")
        + Show.count(loss.writes(), "acknowledged write")
        + (loss.writes() == 1 ? " was lost" : " were lost")
        + (loss.windowNanos() == null
            ? "."
            : ", the oldest from " + Show.nanos(loss.windowNanos()) + " before the outage.");
  }

  public static String recovery(Recovery recovery) {
    return recovery.atMostMillis() == null ? "not seen" : Show.millis(recovery.atMostMillis());
  }

  /** Such as {@code 5,000/s for 30 s on 50 connections, pipeline 1}. */
  public static String load(Plan.Load load) {
    return "%s for %s on %s, pipeline %d"
        .formatted(
            rate(load),
            Show.millis(load.durationMillis()),
            Show.count(load.connections(), "connection"),
            load.pipeline());
  }

  private static String rate(Plan.Load load) {
    if (load.closedLoop()) {
      return "closed loop";
    }
    DoubleSummaryStatistics rates =
        load.stages().stream()
            .flatMapToDouble(stage -> DoubleStream.of(stage.fromRate(), stage.toRate()))
            .summaryStatistics();
    return (rates.getMin() == rates.getMax() ? "" : Show.number(rates.getMin()) + " to ")
        + Show.rate(rates.getMax());
  }
}
