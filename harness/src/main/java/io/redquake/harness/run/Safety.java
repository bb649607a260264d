package io.redquake.harness.run;

import io.redquake.harness.load.Mix;
import io.redquake.harness.target.Info;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.settings.UsageException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Refuses work that could harm the other users of somebody's server. */
final class Safety {
  private Safety() {}

  static void refuseDisruption(
      Workloads workloads, KeyPrefix prefix, int generators, Access access, Session session) {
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
    long neededBytes =
        generators * workloads.all().stream().mapToLong(Workload::estimatedBytes).sum();
    // Keys spread evenly, so the fullest primary sets the limit for all.
    List<Long> free = access.fromEachPrimary(Safety::freeBytes);
    double freeBytes = (double) Collections.min(free) * free.size();
    if (neededBytes > freeBytes) {
      reasons.add(
          "the run needs about %.1f MB and %.1f MB are free under maxmemory, so other keys would be evicted or other writes refused"
              .formatted(neededBytes / 1_048_576.0, freeBytes / 1_048_576.0));
    }
    if (!reasons.isEmpty()) {
      throw new UsageException(
          "On a server that Redquake did not start, this needs --allow-disruption: "
              + String.join("; ", reasons));
    }
  }

  /** The memory that is left under {@code maxmemory}, as far as is known. */
  private static long freeBytes(Session primary) {
    Info info = Info.of(primary, "memory");
    long limit = info.number("maxmemory");
    return limit <= 0 ? Long.MAX_VALUE : Math.max(0, limit - info.number("used_memory"));
  }
}
