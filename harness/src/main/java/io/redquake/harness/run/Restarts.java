package io.redquake.harness.run;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.target.Info;
import io.redquake.workloads.api.CheckContext.Outage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Notices by its {@code run_id} that a primary's process was replaced, so that {@code
 * expect.lost-writes} holds also where somebody else's tool killed the server.
 */
final class Restarts {
  private record Sighting(String runId, boolean primary, long askedNanos) {}

  private final LongSupplier clockNanos;
  private final Map<Endpoint, Sighting> latest = new HashMap<>();
  private final List<Outage> seen = new ArrayList<>();

  Restarts(LongSupplier clockNanos) {
    this.clockNanos = clockNanos;
  }

  /** Asks a node for its INFO, and passes the answer on. For any thread. */
  Info watch(Endpoint node, Supplier<Info> ask) {
    long askedNanos = clockNanos.getAsLong();
    Info info = ask.get();
    if (!info.text("run_id").isEmpty()) {
      note(node, new Sighting(info.text("run_id"), !info.text("role").equals("slave"), askedNanos));
    }
    return info;
  }

  /** Each lasts from the last sight of the old process to the first of the new. */
  synchronized List<Outage> notAmong(List<Outage> declared) {
    return seen.stream().filter(restart -> declared.stream().noneMatch(restart::overlaps)).toList();
  }

  private synchronized void note(Endpoint node, Sighting now) {
    Sighting before = latest.put(node, now);
    if (before != null && before.primary && !before.runId.equals(now.runId)) {
      seen.add(new Outage("restart", before.askedNanos, clockNanos.getAsLong()));
    }
  }
}
