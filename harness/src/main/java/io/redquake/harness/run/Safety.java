package io.redquake.harness.run;

import io.redquake.harness.load.Mix;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.settings.UsageException;
import java.util.ArrayList;
import java.util.List;

/** Refuses work that could harm the other users of somebody's server. */
final class Safety {
  private Safety() {}

  static void refuseDisruption(
      Workloads workloads, KeyPrefix prefix, Access access, Session session) {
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
    long neededBytes = workloads.all().stream().mapToLong(Workload::estimatedBytes).sum();
    double freeBytes = (double) access.profile().freeBytes() * access.layout().shards().size();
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
}
