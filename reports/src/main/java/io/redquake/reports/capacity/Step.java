package io.redquake.reports.capacity;

import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.analysis.Tally;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.store.RunReader;
import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Finding;
import io.redquake.reports.verdict.Judge;
import io.redquake.reports.verdict.Judgement;
import io.redquake.reports.verdict.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rate that a search for capacity tried.
 *
 * @param folder relative to the search's
 * @param reason why the rate was not kept; empty if it was
 */
public record Step(
    String folder,
    Plan plan,
    String server,
    Outcome outcome,
    String reason,
    Judgement judgement,
    @Nullable Double throughput,
    @Nullable Long p50Nanos,
    @Nullable Long p99Nanos,
    @Nullable Long p999Nanos,
    @Nullable Double errorShare,
    @Nullable Double serverCpuShare,
    @Nullable Double generatorBusyShare) {

  public enum Outcome {
    KEPT,
    MISSED,
    /** The generator's own lag kept it from the rate or decided a threshold. */
    GENERATOR,
    /** Something else stood in the way of judging the rate, such as a threshold on no samples. */
    UNDECIDED,
    /** The run was incorrect, in error or interrupted, so the search cannot go on. */
    STOPPED
  }

  public static Step read(Path directory, String folder) throws IOException {
    Analysis analysis = new Analysis(RunReader.read(directory.resolve(folder)));
    Judgement judgement = Judge.of(analysis);
    Outcome outcome = outcome(analysis, judgement);
    String reason =
        judgement.verdict() != Verdict.PASS
            ? judgement.reasons().getFirst()
            : "The server fell behind: it served " + Show.rate(analysis.throughput()) + ".";
    return new Step(
        folder,
        analysis.plan(),
        analysis.run().serverName(),
        outcome,
        outcome == Outcome.KEPT ? "" : reason,
        judgement,
        analysis.throughput(),
        Tally.supported(analysis.total().latency(), 50),
        Tally.supported(analysis.total().latency(), 99),
        Tally.supported(analysis.total().latency(), 99.9),
        analysis.total().errorShare(),
        analysis.server().cpuShare(),
        analysis.generator().busyShare());
  }

  private static Outcome outcome(Analysis analysis, Judgement judgement) {
    if (!analysis.run().completed()) {
      return Outcome.STOPPED;
    }
    List<Finding> amiss =
        judgement.findings().stream().filter(finding -> finding.verdict() != Verdict.PASS).toList();
    return switch (judgement.verdict()) {
      case PASS -> analysis.generator().fellBehind() ? Outcome.MISSED : Outcome.KEPT;
      case FAILED -> generatorWasLimit(analysis) ? Outcome.GENERATOR : Outcome.MISSED;
      case INCONCLUSIVE ->
          amiss.stream().anyMatch(Finding::generatorsDoing) ? Outcome.GENERATOR : Outcome.UNDECIDED;
      case ERROR, INCORRECT -> Outcome.STOPPED;
    };
  }

  /** A generator with no time to spare delays operations well before it falls behind. */
  private static boolean generatorWasLimit(Analysis analysis) {
    return analysis.generator().wasLimit()
        || (analysis.generator().saturated() && !analysis.server().saturated());
  }

  /** The rate that was asked for. */
  public double rate() {
    return plan.load().closedLoop() ? 0 : plan.load().stages().getLast().toRate();
  }
}
