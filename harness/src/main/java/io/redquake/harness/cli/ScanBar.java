package io.redquake.harness.cli;

import io.redquake.harness.bigkeys.ScanProgress;
import io.redquake.harness.run.Interrupt;
import java.io.PrintWriter;

/** A bar that is redrawn on a terminal; a line every ten seconds in a log. */
final class ScanBar implements ScanProgress, AutoCloseable {
  private static final String ERASE_LINE = "\r\u001b[K";
  private static final int WIDTH = 30;

  private final PrintWriter out;
  private final boolean terminal;
  private final Interrupt interrupt;
  private final long periodNanos;
  private long shownNanos = System.nanoTime();

  ScanBar(PrintWriter out, boolean terminal, Interrupt interrupt) {
    this.out = out;
    this.terminal = terminal;
    this.interrupt = interrupt;
    this.periodNanos = terminal ? 200_000_000L : 10_000_000_000L;
  }

  @Override
  public boolean reached(double share, long scanned, long found) {
    if (System.nanoTime() - shownNanos >= periodNanos) {
      shownNanos = System.nanoTime();
      int filled = (int) (share * WIDTH);
      String bar =
          Double.isNaN(share)
              ? ""
              : "[%s%s] %3.0f%%  "
                  .formatted("#".repeat(filled), ".".repeat(WIDTH - filled), 100 * share);
      String line = bar + "%,d keys, %,d big".formatted(scanned, found);
      out.print(terminal ? ERASE_LINE + line : line + "\n");
      out.flush();
    }
    return !interrupt.isRequested();
  }

  @Override
  public void close() {
    out.print(terminal ? ERASE_LINE : "");
    out.flush();
  }
}
