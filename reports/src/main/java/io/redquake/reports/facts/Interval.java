package io.redquake.reports.facts;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The measured operations that ended in one stretch of the measured phase or the drain. Each
 * interval starts where the one before it ended.
 *
 * @param operations one entry for each of the plan's operations, in its order
 * @param errors those that the workloads did not expect
 * @param due operations that fell due in the interval; in a closed loop, those begun
 * @param backlog operations that were due but not yet written at the interval's end
 * @param lastOkMillis when the interval's last ok operation ended; null if none did
 * @param busyShare of the busiest load or proxy thread, running or waiting for a core, from 0 to 1
 * @param pauseNanos the longest time that a load thread was kept from running
 * @param cpuNanos the whole process's CPU time in this interval
 */
public record Interval(
    long startMillis,
    long endMillis,
    List<Counts> operations,
    List<ErrorCount> errors,
    long due,
    long backlog,
    @Nullable Long lastOkMillis,
    @Nullable Double busyShare,
    long pauseNanos,
    @Nullable Long cpuNanos)
    implements Fact {

  /**
   * Errors of one kind.
   *
   * @param kind a reply's prefix such as {@code OOM}, or a word such as {@code timeout}
   * @param sample one of the messages
   */
  public record ErrorCount(String kind, long count, String sample) {
    public ErrorCount plus(ErrorCount later) {
      return new ErrorCount(kind, count + later.count, sample);
    }
  }

  public long lengthMillis() {
    return endMillis - startMillis;
  }

  /** The backlog, as the time in which that many operations fell due. */
  public double backlogNanos() {
    return backlog * (lengthMillis() * 1e6) / Math.max(1, due);
  }

  public Counts total() {
    return operations.stream().reduce(Counts.NONE, Counts::plus);
  }
}
