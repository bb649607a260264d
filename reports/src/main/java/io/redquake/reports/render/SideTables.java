package io.redquake.reports.render;

import io.redquake.reports.analysis.Tally;
import io.redquake.reports.compare.Side;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.text.Show;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Each side of a comparison on a line of its own, which is how many variants are read. */
public final class SideTables {
  private SideTables() {}

  public static List<Table> of(List<Side> sides) {
    return Stream.of(speed(sides), observations(sides))
        .filter(table -> table.header().size() > 1)
        .toList();
  }

  /** Workloads are kept apart, so that what one does to another shows. */
  private static Table speed(List<Side> sides) {
    Table table =
        Table.of(
            "Each side, all rounds together",
            "side",
            "workload",
            "throughput",
            "p50",
            "p99",
            "max",
            "not ok");
    for (Side side : sides) {
      List<Plan.Operation> operations = side.first().plan().operations();
      for (String workload :
          operations.stream().map(Plan.Operation::workload).distinct().toList()) {
        Tally tally = new Tally();
        operations.stream()
            .filter(operation -> operation.workload().equals(workload))
            .forEach(operation -> tally.add(side.tally(operation.fullName())));
        long ok = tally.counts().ok();
        table.add(
            side.name(),
            workload,
            Show.rate(side.measuredMillis() == 0 ? null : ok * 1000.0 / side.measuredMillis()),
            Show.nanos(Tally.supported(tally.latency(), 50)),
            Show.nanos(Tally.supported(tally.latency(), 99)),
            Show.nanos(Tally.supported(tally.latency(), 100)),
            Show.count(tally.counts().scheduled() - ok));
      }
    }
    return table;
  }

  private static Table observations(List<Side> sides) {
    List<Map<String, String>> shown =
        sides.stream().map(side -> side.observations().shown()).toList();
    List<String> names = shown.stream().flatMap(one -> one.keySet().stream()).distinct().toList();
    Table table =
        new Table(
            "Observed, as the mean of the rounds",
            Stream.concat(Stream.of("side"), names.stream()).toList(),
            new ArrayList<>());
    for (int i = 0; i < sides.size(); i++) {
      Map<String, String> own = shown.get(i);
      Stream<String> cells = names.stream().map(name -> own.getOrDefault(name, Show.MISSING));
      table.rows().add(Stream.concat(Stream.of(sides.get(i).name()), cells).toList());
    }
    return table;
  }
}
