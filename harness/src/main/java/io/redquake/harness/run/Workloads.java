package io.redquake.harness.run;

import io.redquake.harness.load.Mix;
import io.redquake.harness.load.Phases;
import io.redquake.harness.scenario.Scenario;
import io.redquake.harness.scenario.WorkloadSpec;
import io.redquake.reports.facts.Check;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One run's instances of a scenario's workloads. */
final class Workloads implements AutoCloseable {
  private final Mix mix;
  private final long loadSeed;

  Workloads(
      Scenario scenario, int shard, KeyPrefix prefix, RunFolder folder, LongSupplier clockNanos) {
    SplittableRandom seeds = new SplittableRandom(scenario.seed());
    for (int earlier = 1; earlier < shard; earlier++) {
      seeds = seeds.split();
    }
    loadSeed = seeds.nextLong();
    List<Mix.Member> members = new ArrayList<>();
    for (WorkloadSpec spec : scenario.workloads()) {
      WorkloadContext context =
          new WorkloadContext(
              spec.name(),
              prefix.text(),
              seeds.nextLong(),
              scenario.load().threads(),
              scenario.load().connections(),
              scenario.load().pipeline(),
              folder.historyFolder(members.size()),
              clockNanos);
      members.add(new Mix.Member(spec.name(), spec.weight(), spec.factory().apply(context)));
    }
    mix = new Mix(members, scenario.replication().acknowledgement());
  }

  Mix mix() {
    return mix;
  }

  /** For the engine's own choices, apart from every workload's. */
  long loadSeed() {
    return loadSeed;
  }

  List<Workload> all() {
    return mix.members().stream().map(Mix.Member::workload).toList();
  }

  void check(CheckContext context, Phases phases, Consumer<Fact> facts) {
    for (Mix.Member member : mix.members()) {
      for (CheckResult result : member.workload().check(context)) {
        facts.accept(asFact(member.name(), result, phases.measureStartNanos()));
      }
      member
          .workload()
          .figures()
          .forEach(
              f -> facts.accept(new Fact.Figure(member.name(), f.name(), f.value(), f.unit())));
    }
  }

  @Override
  public void close() {
    all().forEach(Workload::close);
  }

  private static Check asFact(String workload, CheckResult result, long originNanos) {
    CheckResult.Loss loss = result.loss();
    return new Check(
        workload,
        result.name(),
        Check.Outcome.valueOf(result.outcome().name()),
        result.explanation(),
        result.judged(),
        result.witness().stream()
            .map(w ->
                new Check.Witness(
                    w.who(),
                    w.what(),
                    w.startNanos() - originNanos,
                    since(originNanos, w.endNanos())))
            .toList(),
        loss == null ? null : new Check.Loss(loss.writes(), loss.exact(), loss.windowNanos()));
  }

  private static @Nullable Long since(long originNanos, @Nullable Long nanos) {
    return nanos == null ? null : nanos - originNanos;
  }
}
