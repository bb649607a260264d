package io.redquake.reports.facts;

import org.jspecify.annotations.Nullable;

/**
 * One reading of the server's INFO. Counters are as the server gave them, so they start again after
 * a restart. What the server did not say is null.
 *
 * @param cpuSeconds {@code used_cpu_sys} plus {@code used_cpu_user}
 * @param memoryBytes {@code used_memory}
 * @param residentBytes {@code used_memory_rss}
 * @param forks {@code total_forks}
 * @param lastForkMicros {@code latest_fork_usec}
 * @param saving whether a snapshot or a rewrite of the log is in progress
 * @param delayedFsyncs {@code aof_delayed_fsync}
 */
public record ServerSample(
    long atMillis,
    @Nullable Double cpuSeconds,
    @Nullable Long memoryBytes,
    @Nullable Long residentBytes,
    @Nullable Long evictions,
    @Nullable Long expirations,
    @Nullable Long hits,
    @Nullable Long misses,
    @Nullable Long clients,
    @Nullable Long forks,
    @Nullable Long lastForkMicros,
    @Nullable Boolean saving,
    @Nullable Long delayedFsyncs)
    implements Fact {

  /** The same reading, placed at another time. */
  public ServerSample at(long millis) {
    return new ServerSample(
        millis,
        cpuSeconds,
        memoryBytes,
        residentBytes,
        evictions,
        expirations,
        hits,
        misses,
        clients,
        forks,
        lastForkMicros,
        saving,
        delayedFsyncs);
  }
}
