package io.redquake.harness.cli;

import io.redquake.harness.run.Progress;
import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Interval;
import java.io.PrintWriter;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.HdrHistogram.Histogram;

/** One line that is rewritten on a terminal; a plain line every few seconds in a log. */
final class ConsoleProgress implements Progress, AutoCloseable {
  private static final String ERASE_LINE = "\r\u001b[K";
  private static final long TERMINAL_PERIOD_MILLIS = 500;
  private static final long LOG_PERIOD_MILLIS = 5_000;
  private static final int MOST_LOG_LINES = 120;

  /** Longer would wrap on a narrow terminal, and then could not be rewritten. */
  private static final int TERMINAL_COLUMNS = 79;

  private final PrintWriter out;
  private final boolean terminal;
  private final Histogram latency = new Histogram(3);
  private final Set<String> faults = new LinkedHashSet<>();
  private long sinceMillis;
  private long ok;
  private long errors;

  ConsoleProgress(PrintWriter out, boolean terminal) {
    this.out = out;
    this.terminal = terminal;
  }

  @Override
  public void step(String what) {
    out.println((terminal ? ERASE_LINE : "") + what);
    startOver(0);
    errors = 0;
  }

  @Override
  public void measured(
      Interval interval, long durationMillis, List<Histogram> latencies, List<String> active) {
    Counts counts = interval.total();
    ok += counts.ok();
    errors += counts.errors();
    faults.addAll(active);
    for (Histogram part : latencies) {
      if (part.getTotalCount() > 0) {
        latency.add(part);
      }
    }
    long periodMillis =
        terminal
            ? TERMINAL_PERIOD_MILLIS
            : Math.max(LOG_PERIOD_MILLIS, durationMillis / MOST_LOG_LINES);
    if (interval.endMillis() - sinceMillis >= periodMillis) {
      show(line(interval, durationMillis));
      startOver(interval.endMillis());
    }
  }

  @Override
  public void close() {
    out.print(terminal ? ERASE_LINE : "\n");
    out.flush();
  }

  private String line(Interval interval, long durationMillis) {
    return "%4ds/%ds %,10d ok/s  p99 %s  errors %,d%s%s"
        .formatted(
            interval.endMillis() / 1000,
            durationMillis / 1000,
            ok * 1000 / (interval.endMillis() - sinceMillis),
            latency.getTotalCount() == 0
                ? "-"
                : "%.2f ms".formatted(latency.getValueAtPercentile(99) / 1e6),
            errors,
            interval.backlog() > 100 ? "  backlog %,d".formatted(interval.backlog()) : "",
            faults.isEmpty() ? "" : "  [" + String.join(", ", faults) + "]");
  }

  private void show(String line) {
    out.print(
        terminal
            ? ERASE_LINE + line.substring(0, Math.min(line.length(), TERMINAL_COLUMNS))
            : line + "\n");
    out.flush();
  }

  private void startOver(long atMillis) {
    sinceMillis = atMillis;
    ok = 0;
    latency.reset();
    faults.clear();
  }
}
