package io.redquake.reports.merge;

import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.ServerSample;
import io.redquake.reports.store.Fault;
import io.redquake.reports.verdict.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The facts of all shards, other than their intervals, as those of one run. */
final class MergedFacts {
  private final List<Shifted> shards;
  private final List<Fact> facts = new ArrayList<>();

  private MergedFacts(List<Shifted> shards) {
    this.shards = shards;
  }

  static List<Fact> of(List<Shifted> shards) {
    MergedFacts merged = new MergedFacts(shards);
    merged.server();
    merged.faults();
    merged.checks();
    merged.figures();
    merged.nodes();
    merged.notes();
    merged.end();
    return merged.facts;
  }

  /** All shards watch the same server, so the one that saw most speaks for them. */
  private void server() {
    Shifted watcher =
        shards.stream()
            .max(Comparator.comparingInt(shard -> shard.run().all(ServerSample.class).size()))
            .orElseThrow();
    long late = watcher.lateMillis();
    for (Fact fact : watcher.run().facts()) {
      switch (fact) {
        case Fact.Server server -> facts.add(server);
        case ServerSample sample -> facts.add(sample.at(sample.atMillis() + late));
        case Fact.SlowCommand(long at, long blur, long micros, String command, var key) ->
            facts.add(new Fact.SlowCommand(at + late, blur, micros, command, key));
        case Fact.LatencyEvent(long at, long blur, String event, long millis) ->
            facts.add(new Fact.LatencyEvent(at + late, blur, event, millis));
        default -> {}
      }
    }
  }

  /** A fault lasts from its first start to its last end, and counts if no shard doubts it. */
  private void faults() {
    Map<Integer, Fact.FaultStart> starts = new LinkedHashMap<>();
    Map<Integer, Fact.FaultEnd> ends = new LinkedHashMap<>();
    for (Shifted shard : shards) {
      for (Fault fault : shard.run().faults()) {
        int id = fault.start().id();
        long startMillis = fault.startMillis() + shard.lateMillis();
        starts.merge(
            id,
            new Fact.FaultStart(id, fault.kind(), fault.start().description(), startMillis),
            (one, other) -> other.startMillis() < one.startMillis() ? other : one);
        Fact.FaultEnd end = fault.end();
        if (end != null) {
          long endMillis = end.endMillis() + shard.lateMillis();
          String evidence = shard.name() + ": " + end.evidence();
          ends.merge(
              id,
              new Fact.FaultEnd(id, endMillis, end.tookEffect(), end.healed(), evidence),
              MergedFacts::both);
        }
      }
    }
    facts.addAll(starts.values());
    facts.addAll(ends.values());
  }

  private static Fact.FaultEnd both(Fact.FaultEnd one, Fact.FaultEnd other) {
    return new Fact.FaultEnd(
        one.id(),
        Math.max(one.endMillis(), other.endMillis()),
        one.tookEffect() && other.tookEffect(),
        one.healed() && other.healed(),
        (other.tookEffect() && other.healed() ? one : other).evidence());
  }

  private void checks() {
    for (List<Check> same :
        grouped(Check.class, check -> List.of(check.workload(), check.name()))) {
      Check worst =
          same.stream()
              .max(Comparator.comparing(check -> Verdict.of(check.outcome())))
              .orElseThrow();
      Shifted where =
          shards.stream()
              .filter(shard -> shard.run().facts().contains(worst))
              .findFirst()
              .orElseThrow();
      facts.add(
          new Check(
              worst.workload(),
              worst.name(),
              worst.outcome(),
              where.name() + ": " + worst.explanation(),
              same.stream().mapToLong(Check::judged).sum(),
              worst.witness().stream().map(where::onJoinedClock).toList(),
              same.stream()
                  .map(Check::loss)
                  .filter(Objects::nonNull)
                  .reduce(Check.Loss::plus)
                  .orElse(null)));
    }
  }

  /** A figure may be a count or a ratio, so neither adding nor averaging them would be safe. */
  private void figures() {
    for (Shifted shard : shards) {
      for (Fact.Figure figure : shard.run().all(Fact.Figure.class)) {
        String name = figure.name() + " (" + shard.name() + ")";
        facts.add(new Fact.Figure(figure.workload(), name, figure.value(), figure.unit()));
      }
    }
  }

  /**
   * Only percentiles are kept of a node, and those cannot be added: the highest bounds the sum's.
   */
  private void nodes() {
    for (List<Fact.NodeLoad> same : grouped(Fact.NodeLoad.class, Fact.NodeLoad::node)) {
      facts.add(
          new Fact.NodeLoad(
              same.getFirst().node(),
              same.getFirst().role(),
              same.stream().mapToLong(Fact.NodeLoad::ok).sum(),
              same.stream().mapToLong(Fact.NodeLoad::errors).sum(),
              same.stream().mapToLong(Fact.NodeLoad::redirects).sum(),
              same.stream().mapToLong(Fact.NodeLoad::p50Micros).max().orElseThrow(),
              same.stream().mapToLong(Fact.NodeLoad::p99Micros).max().orElseThrow(),
              same.stream().mapToLong(Fact.NodeLoad::maxMicros).max().orElseThrow()));
    }
    if (all(Fact.NodeLoad.class).findAny().isPresent()) {
      facts.add(new Fact.Note("A node's percentiles are the highest that any shard saw"));
    }
  }

  private void notes() {
    String hosts =
        shards.stream()
            .map(shard -> shard.run().plan().host().name())
            .distinct()
            .collect(Collectors.joining(", "));
    facts.add(
        new Fact.Note("Joined from %d of the run's shards, on %s".formatted(shards.size(), hosts)));
    all(Fact.Note.class).distinct().forEach(facts::add);
    for (Shifted shard : shards) {
      for (Fact.Doubt doubt : shard.run().all(Fact.Doubt.class)) {
        facts.add(new Fact.Doubt(shard.name() + ": " + doubt.text()));
      }
    }
  }

  private void end() {
    Fact.End end = Fact.End.completed();
    for (Shifted shard : shards) {
      Fact.End own = shard.run().last(Fact.End.class).orElse(Fact.End.interrupted());
      if (own.status() == Fact.End.Status.ERROR) {
        end = Fact.End.error(shard.name() + ": " + own.message());
      } else if (own.status() == Fact.End.Status.INTERRUPTED) {
        facts.add(new Fact.Doubt(shard.name() + " was interrupted"));
        end = end.status() == Fact.End.Status.ERROR ? end : own;
      }
    }
    facts.add(end);
  }

  private <T extends Fact> Stream<T> all(Class<T> type) {
    return shards.stream().flatMap(shard -> shard.run().all(type).stream());
  }

  private <T extends Fact> Iterable<List<T>> grouped(Class<T> type, Function<T, Object> key) {
    return all(type)
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values();
  }
}
