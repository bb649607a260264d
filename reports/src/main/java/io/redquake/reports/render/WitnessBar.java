package io.redquake.reports.render;

import io.redquake.reports.facts.Check;
import io.redquake.reports.text.Show;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * An operation in the drawing of a violation. The axis keeps the order of all starts and ends but
 * not their distances: operations take microseconds and may lie seconds apart.
 *
 * @param from where the bar starts, from 0 to 1
 */
public record WitnessBar(Check.Witness operation, double from, double to) {

  public static List<WitnessBar> of(List<Check.Witness> witness) {
    List<Long> moments =
        witness.stream()
            .flatMap(operation -> Stream.of(operation.startNanos(), operation.endNanos()))
            .filter(Objects::nonNull)
            .distinct()
            .sorted()
            .toList();
    boolean someOpen = witness.stream().anyMatch(operation -> operation.endNanos() == null);
    double steps = Math.max(1, moments.size() - (someOpen ? 0 : 1));
    return witness.stream()
        .map(operation ->
            new WitnessBar(
                operation,
                moments.indexOf(operation.startNanos()) / steps,
                operation.endNanos() == null ? 1 : moments.indexOf(operation.endNanos()) / steps))
        .toList();
  }

  public boolean answered() {
    return operation.endNanos() != null;
  }

  public String times() {
    Long end = operation.endNanos();
    return String.format(Locale.ROOT, "at %.6f s, ", operation.startNanos() / 1e9)
        + (end == null ? "no reply" : "took " + Show.nanos(end - operation.startNanos()));
  }
}
