package io.redquake.reports.render;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.redquake.reports.facts.Check;
import io.redquake.reports.store.Fault;
import io.redquake.reports.text.Show;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * An operation, or a fault between operations, in the drawing of a violation. The axis keeps the
 * order of all starts and ends but not their distances: operations take microseconds and may lie
 * seconds apart.
 *
 * @param from where the bar starts, from 0 to 1
 */
public record WitnessBar(Check.Witness operation, boolean fault, double from, double to) {
  private static final int MOST_FAULTS = 3;

  public static List<WitnessBar> of(List<Check.Witness> witness, List<Fault> allFaults) {
    List<Check.Witness> faults = faultsBetween(witness, allFaults);
    List<Check.Witness> rows = new ArrayList<>(witness);
    rows.addAll(faults);
    rows.sort(Comparator.comparingLong(Check.Witness::startNanos));
    List<Long> moments = moments(rows);
    boolean someOpen = rows.stream().anyMatch(row -> row.endNanos() == null);
    double steps = Math.max(1, moments.size() - (someOpen ? 0 : 1));
    return rows.stream()
        .map(row ->
            new WitnessBar(
                row,
                faults.contains(row),
                moments.indexOf(row.startNanos()) / steps,
                row.endNanos() == null ? 1 : moments.indexOf(row.endNanos()) / steps))
        .toList();
  }

  private static List<Long> moments(List<Check.Witness> rows) {
    return rows.stream()
        .flatMap(row -> Stream.of(row.startNanos(), row.endNanos()))
        .filter(Objects::nonNull)
        .distinct()
        .sorted()
        .toList();
  }

  /** The last few that were active between the first and the last moment of the proof. */
  private static List<Check.Witness> faultsBetween(
      List<Check.Witness> witness, List<Fault> faults) {
    List<Long> moments = moments(witness);
    return faults.reversed().stream()
        .filter(fault -> MILLISECONDS.toNanos(fault.startMillis()) < moments.getLast())
        .filter(fault -> MILLISECONDS.toNanos(fault.endMillis()) > moments.getFirst())
        .limit(MOST_FAULTS)
        .map(fault ->
            new Check.Witness(
                "fault",
                fault.kind(),
                MILLISECONDS.toNanos(fault.startMillis()),
                fault.end() == null ? null : MILLISECONDS.toNanos(fault.endMillis())))
        .toList();
  }

  public boolean answered() {
    return operation.endNanos() != null;
  }

  public String times() {
    Long end = operation.endNanos();
    String open = fault ? "not ended" : "no reply";
    return String.format(Locale.ROOT, "at %.6f s, ", operation.startNanos() / 1e9)
        + (end == null ? open : "took " + Show.nanos(end - operation.startNanos()));
  }
}
