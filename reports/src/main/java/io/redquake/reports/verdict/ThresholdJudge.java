package io.redquake.reports.verdict;

import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.analysis.FaultWindow;
import io.redquake.reports.analysis.Recovery;
import io.redquake.reports.analysis.Tally;
import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Requirement;
import io.redquake.reports.facts.Threshold;
import io.redquake.reports.text.Show;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** Holds one threshold against a run's figures. */
final class ThresholdJudge {
  private static final String OWN_DOING = "Without the generator's own delays it might have held.";

  private final Analysis analysis;
  private final Threshold threshold;
  private final Requirement requirement;

  ThresholdJudge(Analysis analysis, Threshold threshold) {
    this.analysis = analysis;
    this.threshold = threshold;
    this.requirement = threshold.requirement();
  }

  Finding judge() throws IOException {
    Tally tally = analysis.select(threshold::covers, threshold.during());
    return switch (requirement.metric()) {
      case RECOVERY -> recovery();
      case LOST_WRITES -> lostWrites();
      case PERCENTILE -> tally.counts().scheduled() == 0 ? noSamples() : percentile(tally);
      case MEAN -> tally.counts().scheduled() == 0 ? noSamples() : mean(tally);
      case ERROR_PERCENT, ERROR_COUNT ->
          tally.counts().scheduled() == 0 ? noSamples() : errors(tally);
      case THROUGHPUT -> throughput(tally);
    };
  }

  private Finding noSamples() {
    return finding(Verdict.INCONCLUSIVE, "No operation was measured for it.");
  }

  private Finding percentile(Tally tally) throws IOException {
    long nanos = tally.latency().getValueAtPercentile(requirement.percentile());
    String detail = latency(Show.percentile(requirement.percentile()), (double) nanos, tally);
    if (tally.latency().getTotalCount() < Tally.samplesNeeded(requirement.percentile())) {
      detail += " With so few, that is the slowest of them.";
    }
    boolean holds = requirement.holdsFor((double) nanos);
    boolean ownDoing =
        !holds && requirement.holdsFor(0) && new Blame(analysis).lagDecided(threshold, tally);
    return finding(holds, ownDoing, detail);
  }

  private Finding mean(Tally tally) {
    double nanos = tally.latency().getMean();
    double withoutLag =
        analysis.generator().wasLimit()
            ? tally.service().getMean()
            : Math.max(tally.service().getMean(), nanos - analysis.generator().lag().getMean());
    return finding(
        requirement.holdsFor(nanos),
        requirement.holdsFor(withoutLag),
        latency("Mean", nanos, tally));
  }

  private String latency(String figure, double nanos, Tally tally) {
    return "%s was %s over %s%s."
        .formatted(
            figure,
            Show.nanos(nanos),
            Show.count(tally.latency().getTotalCount(), "operation"),
            analysis.plan().load().closedLoop() ? " (service time only)" : "");
  }

  private Finding errors(Tally tally) {
    long errors = tally.counts().errors();
    long scheduled = tally.counts().scheduled();
    long own = new Blame(analysis).generatorsErrors(threshold::covers, threshold.during());
    String detail =
        "%s of %s ended in error (%s)."
            .formatted(
                Show.count(errors),
                Show.count(scheduled, "operation"),
                Show.percent(tally.errorShare()));
    return finding(
        errorsHold(errors, scheduled), errorsHold(Math.max(0, errors - own), scheduled), detail);
  }

  private boolean errorsHold(long errors, long scheduled) {
    boolean inPercent = requirement.metric() == Requirement.Metric.ERROR_PERCENT;
    return requirement.holdsFor(inPercent ? 100.0 * errors / scheduled : (double) errors);
  }

  private Finding throughput(Tally tally) {
    Double rate = analysis.throughput(tally, threshold.during());
    if (rate == null || tally.counts().scheduled() == 0) {
      return noSamples();
    }
    boolean partial =
        analysis.run().measuredMillis() < analysis.plan().load().durationMillis()
            || analysis.run().last(Fact.PartialLoad.class).isPresent();
    if (partial && !requirement.holdsFor(rate)) {
      return finding(
          Verdict.INCONCLUSIVE,
          "Throughput was " + Show.rate(rate) + ", but not all of the load was sent as planned.");
    }
    boolean ownDoing =
        requirement.holdsFor(new Blame(analysis).throughputUnhindered(tally, threshold.during()));
    return finding(requirement.holdsFor(rate), ownDoing, "Throughput was " + Show.rate(rate) + ".");
  }

  private Finding recovery() {
    List<FaultWindow> windows = analysis.periods().windows();
    if (windows.isEmpty()) {
      return finding(Verdict.INCONCLUSIVE, "No fault was injected.");
    }
    return windows.stream()
        .sorted(
            Comparator.comparingLong(
                window -> -Objects.requireNonNullElse(window.recovery().atMostMillis(), 0L)))
        .map(this::recovery)
        .max(Comparator.comparing(Finding::verdict))
        .orElseThrow();
  }

  private Finding recovery(FaultWindow window) {
    Recovery recovery = window.recovery();
    String fault = "the " + window.fault().kind() + " at " + Show.at(window.fault().startMillis());
    Long atMost = recovery.atMostMillis();
    boolean mayHold = requirement.holdsFor(recovery.atLeastMillis() * 1e6);
    boolean ownDoing = requirement.holdsFor(window.recoveryWithoutLag().atLeastMillis() * 1e6);
    if (atMost == null) {
      return mayHold
          ? finding(
              Verdict.INCONCLUSIVE,
              "Recovery from " + fault + " was not seen: it needs steady load before and after.")
          : finding(
              false,
              ownDoing,
              "Latency had not recovered %s after %s was lifted."
                  .formatted(Show.millis(recovery.atLeastMillis()), fault));
    }
    boolean holds = requirement.holdsFor(atMost * 1e6);
    if (holds != mayHold) {
      return finding(
          Verdict.INCONCLUSIVE,
          "Recovery from %s took between %s and %s; the run's intervals tell no more."
              .formatted(fault, Show.millis(recovery.atLeastMillis()), Show.millis(atMost)));
    }
    return finding(
        holds, ownDoing, "Recovery from " + fault + " took " + Show.millis(atMost) + ".");
  }

  private Finding lostWrites() {
    Check.Loss loss =
        analysis.loss(check ->
            analysis.plan().operations().stream()
                .anyMatch(op -> op.workload().equals(check.workload()) && threshold.covers(op)));
    if (loss == null) {
      return finding(Verdict.INCONCLUSIVE, "None of its checks counted lost writes.");
    }
    boolean holds = requirement.holdsFor((double) loss.writes());
    return holds && !loss.exact() && loss.writes() > 0
        ? finding(Verdict.INCONCLUSIVE, Wording.loss(loss) + " The exact number is not known.")
        : finding(holds, false, Wording.loss(loss));
  }

  private Finding finding(boolean holds, boolean ownDoing, String detail) {
    if (holds) {
      return finding(Verdict.PASS, detail);
    }
    return ownDoing
        ? new Finding(
            Finding.Subject.THRESHOLD,
            threshold.text(),
            Verdict.INCONCLUSIVE,
            detail + " " + OWN_DOING,
            true)
        : finding(Verdict.FAILED, detail);
  }

  private Finding finding(Verdict verdict, String detail) {
    return new Finding(Finding.Subject.THRESHOLD, threshold.text(), verdict, detail);
  }
}
