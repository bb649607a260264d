package io.redquake.reports.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Interval;
import io.redquake.reports.facts.Plan;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.ObjectReader;

/** Opens a run directory, also one whose harness was killed in the middle of a line. */
public final class RunReader {
  private static final ObjectReader FACTS = RunFiles.JSON.readerFor(Fact.class);

  private RunReader() {}

  /** Throws an {@link IllegalArgumentException} for a folder that holds no readable run. */
  public static Run read(Path directory) throws IOException {
    for (String name : List.of(RunFiles.EVENTS, RunFiles.HISTOGRAMS)) {
      if (!Files.isRegularFile(directory.resolve(name))) {
        String why = Files.isDirectory(directory) ? "it has no " + name : "there is no such folder";
        throw new IllegalArgumentException(directory + " is not a run directory: " + why);
      }
    }
    Path events = directory.resolve(RunFiles.EVENTS);
    List<Fact> facts = facts(events);
    if (facts.isEmpty() || !(facts.getFirst() instanceof Plan plan)) {
      throw new IllegalArgumentException(events + " does not begin with a run's plan");
    }
    List<Interval> intervals = new ArrayList<>();
    List<Fact> others = new ArrayList<>();
    for (Fact fact : facts.subList(1, facts.size())) {
      if (!(fact instanceof Interval interval)) {
        others.add(fact);
      } else if (interval.operations().size() == plan.operations().size()) {
        intervals.add(interval);
      } else {
        throw new IllegalArgumentException(events + " has an interval that is not of its plan");
      }
    }
    Run run = new Run(directory, plan, slices(directory, intervals), others);
    if (run.completed() && run.slices().size() < intervals.size()) {
      throw new IllegalArgumentException(
          directory.resolve(RunFiles.HISTOGRAMS) + " lacks part of a run that was completed");
    }
    return run;
  }

  /** Unlike {@link Files#newBufferedReader}, this reads a character that was cut in half. */
  static BufferedReader lines(Path file) throws IOException {
    return new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8), 1 << 16);
  }

  private static List<Fact> facts(Path file) throws IOException {
    List<Fact> facts = new ArrayList<>();
    try (BufferedReader lines = lines(file)) {
      int number = 1;
      try {
        String header = Objects.requireNonNullElse(lines.readLine(), "");
        RunFiles.checkFormat(file, RunFiles.JSON.readTree(header));
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
          number++;
          // A kind of fact that a later version added is read as null.
          Fact fact = line.isBlank() ? null : FACTS.readValue(line);
          if (fact != null) {
            facts.add(fact);
          }
        }
      } catch (JacksonException e) {
        if (lines.readLine() != null) {
          throw new IllegalArgumentException(file + " is damaged at line " + number, e);
        }
      }
    }
    return facts;
  }

  private static List<Slice> slices(Path directory, List<Interval> intervals) throws IOException {
    List<Slice> slices = new ArrayList<>();
    try (HistogramLog log = new HistogramLog(directory)) {
      for (Interval interval : intervals) {
        HistogramLog.Entry entry = log.nextOrNull();
        if (entry == null) {
          break;
        }
        try {
          slices.add(new Slice(interval, entry.encodedTotal(), entry.encoded(RunFiles.LAG_TAG)));
        } catch (IllegalArgumentException damaged) {
          if (log.nextOrNull() != null) {
            throw damaged;
          }
        }
      }
    }
    return slices;
  }
}
