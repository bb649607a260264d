package io.redquake.reports.verdict;

import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.analysis.FaultWindow;
import io.redquake.reports.analysis.GeneratorLoad;
import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Interval;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.Requirement;
import io.redquake.reports.facts.Threshold;
import io.redquake.reports.facts.Threshold.Period;
import io.redquake.reports.store.Fault;
import io.redquake.reports.store.Run;
import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Finding.Subject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Decides a run's verdict. */
public final class Judge {
  private final Analysis analysis;
  private final Run run;
  private final List<Finding> findings = new ArrayList<>();
  private final List<String> remarks = new ArrayList<>();

  private Judge(Analysis analysis) {
    this.analysis = analysis;
    this.run = analysis.run();
  }

  public static Judgement of(Analysis analysis) throws IOException {
    Judge judge = new Judge(analysis);
    judge.ending();
    judge.checks();
    boolean measured = analysis.total().counts().scheduled() > 0;
    if (measured) {
      judge.errors();
      judge.generator();
    }
    judge.thresholds();
    judge.faults();
    analysis.run().all(Fact.Note.class).stream()
        .map(note -> Show.sentence(note.text()))
        .distinct()
        .forEach(judge.remarks::add);
    return new Judgement(judge.findings, List.of(judge.allWell()), judge.remarks);
  }

  private void add(String name, Verdict verdict, String detail) {
    findings.add(new Finding(Subject.RUN, name, verdict, Show.sentence(detail)));
  }

  private void blameGenerator(String name, String detail) {
    findings.add(new Finding(Subject.RUN, name, Verdict.INCONCLUSIVE, Show.sentence(detail), true));
  }

  private void ending() {
    Fact.End end = run.last(Fact.End.class).orElse(null);
    String when =
        run.slices().isEmpty()
            ? " before anything was measured"
            : " after %s of %s"
                .formatted(
                    Show.millis(run.measuredMillis()),
                    Show.millis(run.plan().load().durationMillis()));
    if (end == null) {
      add("completed", Verdict.INCONCLUSIVE, "The run was cut off" + when + ", with no end record");
    } else if (end.status() == Fact.End.Status.INTERRUPTED) {
      add("completed", Verdict.INCONCLUSIVE, "The run was interrupted" + when);
    } else if (end.status() == Fact.End.Status.ERROR) {
      add("completed", Verdict.ERROR, "The run could not be done: " + end.message());
    } else if (analysis.total().counts().scheduled() == 0) {
      add("completed", Verdict.INCONCLUSIVE, "No operation was measured");
    } else {
      add("completed", Verdict.PASS, "The run was completed");
    }
    List<String> doubts =
        run.all(Fact.Doubt.class).stream().map(doubt -> Show.sentence(doubt.text())).toList();
    if (!doubts.isEmpty()) {
      add("as planned", Verdict.INCONCLUSIVE, String.join(" ", doubts));
    }
  }

  private void checks() {
    Check.Loss loss = analysis.loss(check -> true);
    Check.Loss forbidden = analysis.loss(check -> check.outcome() == Check.Outcome.INVALID);
    if (loss != null && forbidden != null && forbidden.writes() > 0) {
      add("no lost writes", Verdict.INCORRECT, Wording.loss(loss));
    } else if (loss != null && loss.writes() > 0) {
      remarks.add(
          Wording.loss(loss) + " The scenario has lost-writes: " + run.plan().lostWrites() + ".");
    }
    for (Check check : run.all(Check.class)) {
      Verdict verdict = Verdict.of(check.outcome());
      findings.add(
          new Finding(
              Subject.CHECK, check.fullName(), verdict, Show.sentence(check.explanation())));
    }
  }

  /**
   * Errors outside faults fail the run, unless a threshold says how many that operation may have.
   */
  private void errors() {
    List<Threshold> allowances =
        run.plan().thresholds().stream()
            .filter(threshold -> threshold.during() != Period.FAULTS && limitsErrors(threshold))
            .toList();
    Predicate<Plan.Operation> unlimited =
        operation -> allowances.stream().noneMatch(threshold -> threshold.covers(operation));
    if (run.plan().operations().stream().noneMatch(unlimited)) {
      return;
    }
    long errors = analysis.select(unlimited, Period.STEADY).counts().errors();
    String where = run.faults().isEmpty() ? "" : " outside the faults";
    if (errors == 0) {
      add("no errors", Verdict.PASS, "No operation ended in error" + where);
      return;
    }
    String detail = Show.count(errors, "operation") + " ended in error" + where;
    if (errors <= new Blame(analysis).generatorsErrors(unlimited, Period.STEADY)) {
      String why = run.completed() ? "the generator was late" : "the run ended";
      blameGenerator("no errors", detail + ", unsent or unanswered because " + why);
      return;
    }
    List<Interval.ErrorCount> kinds = analysis.errors(Period.STEADY);
    String example = kinds.isEmpty() ? "" : ", such as: " + kinds.getFirst().sample();
    add("no errors", Verdict.FAILED, detail + example);
  }

  private static boolean limitsErrors(Threshold threshold) {
    Requirement.Metric metric = threshold.requirement().metric();
    return metric == Requirement.Metric.ERROR_PERCENT || metric == Requirement.Metric.ERROR_COUNT;
  }

  private void thresholds() throws IOException {
    Plan.Shard shard = run.plan().shard();
    for (Threshold threshold : run.plan().thresholds()) {
      if (shard != null
          && shard.count() > 1
          && threshold.requirement().metric() == Requirement.Metric.THROUGHPUT) {
        remarks.add("'" + threshold.text() + "' is of all shards together; merge judges it.");
      } else {
        findings.add(new ThresholdJudge(analysis, threshold).judge());
      }
    }
  }

  private void generator() {
    GeneratorLoad generator = analysis.generator();
    if (run.plan().load().closedLoop()) {
      remarks.add(Wording.CLOSED_LOOP);
      if (generator.saturated()) {
        remarks.add(
            "The generator's busiest thread was %s busy, so the server may be able to do more."
                .formatted(Show.percent(generator.busyShare())));
      }
      return;
    }
    String rates = Show.rate(analysis.throughput()) + " of " + Show.rate(analysis.askedRate());
    String name = "generator kept the rate";
    if (generator.wasLimit()) {
      String advice = ". Give it more threads, cores or shards, or a deeper pipeline";
      blameGenerator(name, "The generator could not keep the rate: " + rates + advice);
    } else if (generator.stoodStill()) {
      String stall = Show.nanos(generator.lag().getMaxValue());
      blameGenerator(name, "The generator fell " + stall + " behind its own schedule");
    } else {
      String lag = Show.nanos(generator.lag().getValueAtPercentile(99));
      add(name, Verdict.PASS, "The generator's own lag was " + lag + " at p99");
      if (generator.fellBehind()) {
        String driver = run.plan().load().driver();
        String who = driver.equals("native") ? "" : ", or the client library " + driver + ",";
        remarks.add("The server" + who + " did not keep up on these connections: " + rates + ".");
      }
    }
  }

  private void faults() {
    int number = 0;
    for (FaultWindow window : analysis.periods().windows()) {
      Fault fault = window.fault();
      Fact.FaultEnd end = fault.end();
      String subject = "The " + fault.kind() + " fault at " + Show.at(fault.startMillis());
      String detail;
      if (end == null) {
        detail = " had not ended when the run did";
      } else if (!end.tookEffect()) {
        detail = " had no effect: " + end.evidence();
      } else {
        detail = (end.healed() ? " took effect: " : " was not healed: ") + end.evidence();
      }
      boolean proved = end != null && end.tookEffect() && end.healed();
      findings.add(
          new Finding(
              Subject.FAULT,
              ++number + " " + fault.kind(),
              proved ? Verdict.PASS : Verdict.INCONCLUSIVE,
              Show.sentence(subject + detail)));
      if (proved && window.endMillis() >= run.endMillis()) {
        remarks.add(subject + " was not followed by a calm second; its window lasts to the end.");
      }
    }
    if (analysis.periods().windows().stream()
        .anyMatch(window -> window.keptFailing() && window.endMillis() >= run.endMillis())) {
      String detail = "After the last fault, operations failed or hung until the run ended";
      add("served after the faults", Verdict.INCONCLUSIVE, detail);
    }
    int planned = run.plan().plannedFaults();
    if (run.completed() && number < planned) {
      String detail = "Only " + number + " of " + Show.count(planned, "planned fault") + " started";
      add("all faults started", Verdict.INCONCLUSIVE, detail);
    }
  }

  private String allWell() {
    Counts counts = analysis.total().counts();
    int faults = run.faults().size();
    long thresholds = findings.stream().filter(f -> f.subject() == Subject.THRESHOLD).count();
    int checks = run.all(Check.class).size();
    String text =
        Show.count(counts.scheduled(), "operation")
            + " ran"
            + (faults == 0 ? "" : " through " + Show.count(faults, "fault"));
    if (counts.errors() == 0) {
      text += " without an error.";
    } else {
      boolean allInFaults = analysis.select(any -> true, Period.STEADY).counts().errors() == 0;
      text +=
          ", with " + Show.count(counts.errors(), "error") + (allInFaults ? " in faults." : ".");
    }
    if (checks > 0) {
      text += " " + Show.count(checks, "check") + " found no violation.";
    }
    return thresholds == 0 ? text : text + " " + Show.count(thresholds, "threshold") + " held.";
  }
}
