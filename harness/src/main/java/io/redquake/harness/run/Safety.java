package io.redquake.harness.run;

import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.load.Mix;
import io.redquake.harness.target.Info;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.text.Show;
import io.redquake.workloads.api.Demand;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.UsageException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Refuses work that could harm the other users of somebody's server. */
final class Safety {
  /** More than a load thread sends in a closed loop, for each operation that it pipelines. */
  private static final double FULL_SPEED_PER_SECOND = 400_000;

  /** A deeper pipeline adds little. */
  private static final int DEEPEST_THAT_HELPS = 16;

  private Safety() {}

  static void refuseDisruption(
      Workloads workloads, KeyPrefix prefix, LoadPlan load, Access access, Session session) {
    List<String> reasons = new ArrayList<>();
    if (prefix.isOff()) {
      reasons.add("without a key prefix, the run may overwrite other keys, and leaves its own");
    }
    for (Mix.Member member : workloads.mix().members()) {
      member
          .workload()
          .disruptions(session)
          .forEach(why -> reasons.add(member.name() + ": " + why));
    }
    lackOfMemory(workloads.mix(), load, access, session).ifPresent(reasons::add);
    if (!reasons.isEmpty()) {
      throw new UsageException(
          "On a server that Redquake did not start, this needs --allow-disruption: "
              + String.join("; ", reasons));
    }
  }

  private static Optional<String> lackOfMemory(
      Mix mix, LoadPlan load, Access access, Session session) {
    // Keys spread evenly, so the fullest primary sets the limit for all.
    List<Long> free = access.fromEachPrimary(Safety::freeBytes);
    if (Collections.min(free) == Long.MAX_VALUE) {
      return Optional.empty();
    }
    double freeBytes = (double) Collections.min(free) * free.size();
    double weights = mix.members().stream().mapToDouble(Mix.Member::weight).sum();
    double fixedBytes = 0;
    double growthBytes = 0;
    for (Mix.Member member : mix.members()) {
      Demand own = demandOnOneGenerator(load).times(member.weight() / weights);
      fixedBytes += (double) load.shard().count() * member.workload().estimatedBytes();
      growthBytes +=
          (double) load.shard().count() * member.workload().estimatedGrowthBytes(session, own);
    }
    if (fixedBytes + growthBytes <= freeBytes) {
      return Optional.empty();
    }
    String advice = load.closedLoop() ? "give it a rate" : "lower its rate or its duration";
    return Optional.of(
        "the run may need %s and %s are free under maxmemory, so other keys would be evicted or other writes refused%s"
            .formatted(
                Show.bytes(fixedBytes + growthBytes),
                Show.bytes(freeBytes),
                fixedBytes <= freeBytes
                    ? " (its data grows with its operations; " + advice + ")"
                    : ""));
  }

  private static Demand demandOnOneGenerator(LoadPlan load) {
    if (load.closedLoop()) {
      double perSecond =
          FULL_SPEED_PER_SECOND * load.threads() * Math.min(load.pipeline(), DEEPEST_THAT_HELPS);
      return new Demand(
          perSecond * load.warmup().plus(load.duration()).toMillis() / 1_000, perSecond);
    }
    double operations = load.stages().getFirst().fromRate() * load.warmup().toMillis() / 1_000;
    double peakPerSecond = 0;
    for (Plan.Stage stage : load.stages()) {
      operations += (stage.fromRate() + stage.toRate()) / 2 * stage.durationMillis() / 1_000;
      peakPerSecond = Math.max(peakPerSecond, Math.max(stage.fromRate(), stage.toRate()));
    }
    return new Demand(operations, peakPerSecond).times(1.0 / load.shard().count());
  }

  /** The memory that is left under {@code maxmemory}, as far as is known. */
  private static long freeBytes(Session primary) {
    Info info = Info.of(primary, "memory");
    long limit = info.number("maxmemory");
    return limit <= 0 ? Long.MAX_VALUE : Math.max(0, limit - info.number("used_memory"));
  }
}
