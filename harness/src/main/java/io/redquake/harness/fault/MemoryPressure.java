package io.redquake.harness.fault;

import io.redquake.harness.target.Info;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.reports.text.Show;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Lowers {@code maxmemory} below what is in use, so that the server evicts or refuses writes.
 *
 * @param limit as a share of the memory in use
 * @param policy empty for the server's own
 */
record MemoryPressure(double limit, Optional<String> policy, Duration length) implements Fault {
  private static final String POLICY = "maxmemory-policy";
  private static final List<String> POLICIES =
      List.of(
          "noeviction",
          "allkeys-lru",
          "allkeys-lfu",
          "allkeys-random",
          "volatile-lru",
          "volatile-lfu",
          "volatile-random",
          "volatile-ttl");

  static Fault read(Settings settings) {
    return new MemoryPressure(
        settings.get("limit", Type.SHARE, 0.8),
        settings.find("policy", Type.oneOf(POLICIES, name -> name)),
        FaultKind.length(settings));
  }

  @Override
  public String description() {
    return "maxmemory at "
        + Words.percent(limit)
        + " of the memory in use"
        + policy.map(name -> " with " + name).orElse("")
        + Words.lasting(length);
  }

  @Override
  public boolean needsPrimary() {
    return true;
  }

  @Override
  public void prepare(Session session, String keys, int episodes) {
    ChangedSettings.requireChangeable(session, "maxmemory");
    if (Info.of(session, "memory").number("used_memory") < 0) {
      throw new RunException("The server's INFO has no used_memory");
    }
  }

  @Override
  public void run(Episode episode) {
    ChangedSettings settings = episode.stage.settings;
    try (Session session = episode.connect()) {
      Info memory = Info.of(session, "memory");
      long used =
          memory.number("used_memory") - Math.max(0, memory.number("mem_not_counted_for_evict"));
      long maxMemory = Math.max(1, (long) (limit * (double) used));
      long evictedBefore = evicted(session);
      episode.begin();
      policy.ifPresent(name -> settings.set(episode, session, POLICY, name));
      if (!ChangedSettings.get(session, POLICY).equals("noeviction")) {
        episode.stage.mayHaveEvicted = true;
      }
      settings.set(episode, session, "maxmemory", Long.toString(maxMemory));
      episode.note(
          "maxmemory was " + Show.count(maxMemory) + " with " + Show.count(used) + " bytes in use");
      ReplyReader write = session.attempt("SET", episode.keys() + "probe", 1);
      if (write.isError() && write.text().startsWith("OOM")) {
        episode.effect(true, "a write got OOM");
      }
      // Now as well, since another fault may end the server before this one is over.
      boolean evictedAtOnce = evicted(session) > evictedBefore;
      episode.effect(evictedAtOnce, evictedAtOnce ? "eviction began at once" : "");
      episode.hold();
      long evicted = evicted(session) - evictedBefore;
      episode.effect(evicted > 0, Show.count(evicted) + " keys were evicted");
    } finally {
      settings.putBack(episode);
    }
  }

  private static long evicted(Session session) {
    return Info.of(session, "stats").number("evicted_keys");
  }
}
