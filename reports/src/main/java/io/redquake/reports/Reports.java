package io.redquake.reports;

import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.compare.Baseline;
import io.redquake.reports.compare.Comparison;
import io.redquake.reports.render.CapacityReport;
import io.redquake.reports.render.ComparisonReport;
import io.redquake.reports.render.ConsoleText;
import io.redquake.reports.render.DiffReport;
import io.redquake.reports.render.JUnitXml;
import io.redquake.reports.render.Markdown;
import io.redquake.reports.render.Report;
import io.redquake.reports.render.RunReport;
import io.redquake.reports.render.Summary;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.store.RunReader;
import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Builds every report from what a directory holds, and from nothing else. */
public final class Reports {
  private Reports() {}

  /**
   * What a command tells its user.
   *
   * @param reason the sentences behind the verdict
   * @param summary lines for the console, ending with the verdict and the report's path
   */
  public record Outcome(Verdict verdict, String reason, String summary) {
    public int exitCode() {
      return verdict.exitCode();
    }
  }

  /**
   * Writes {@code result.json}, {@code junit.xml}, {@code summary.md} and {@code report.html}, of a
   * run, a comparison or a search for capacity.
   *
   * @throws IllegalArgumentException with a message for the user if the directory holds no run
   */
  public static Outcome build(Path directory) throws IOException {
    Report report = read(directory);
    Summary summary = report.summary();
    RunFiles.write(directory.resolve(RunFiles.RESULT), report.result());
    RunFiles.write(directory.resolve(RunFiles.JUNIT), JUnitXml.of(summary));
    RunFiles.write(directory.resolve(RunFiles.SUMMARY), Markdown.of(summary, report.details()));
    RunFiles.write(directory.resolve(RunFiles.REPORT), report.html());
    return new Outcome(
        summary.judgement().verdict(),
        Show.plain(String.join(" ", summary.reasons())),
        ConsoleText.of(summary, directory.resolve(RunFiles.REPORT)));
  }

  private static Report read(Path directory) throws IOException {
    if (Files.exists(directory.resolve(RunFiles.COMPARISON))) {
      return ComparisonReport.of(Comparison.read(directory));
    }
    if (Files.exists(directory.resolve(RunFiles.CAPACITY))) {
      return CapacityReport.read(directory);
    }
    if (Files.exists(directory.resolve(RunFiles.DIFF))) {
      return DiffReport.read(directory);
    }
    return RunReport.of(new Analysis(RunReader.read(directory)));
  }

  /** Throws an {@link IllegalArgumentException} unless the folder can serve as a baseline. */
  public static void checkBaseline(Path folder) {
    try {
      Baseline.open(folder);
    } catch (IOException e) {
      throw new IllegalArgumentException("cannot read the baseline " + folder + ": " + e, e);
    }
  }
}
