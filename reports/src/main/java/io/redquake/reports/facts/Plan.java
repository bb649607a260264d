package io.redquake.reports.facts;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run set out to do. No component may hold a secret.
 *
 * @param version Redquake's
 * @param command the shell command that repeats the run
 * @param target as the user spelt it
 * @param lostWrites {@code none}, {@code any} or a window such as {@code 1s}
 * @param plannedFaults how many faults should start, repeats included
 */
public record Plan(
    String name,
    long seed,
    String version,
    String command,
    long startEpochMillis,
    String target,
    Load load,
    List<Operation> operations,
    List<Threshold> thresholds,
    String lostWrites,
    int plannedFaults,
    @Nullable Shard shard,
    Host host,
    @Nullable Baseline baseline)
    implements Fact {

  /**
   * The load. Rates are of all shards together; connections and threads are this one's.
   *
   * @param stages one after another from time 0; empty for a closed loop
   * @param arrivals {@code even} or {@code poisson}; null for a closed loop
   */
  public record Load(
      List<Stage> stages,
      @Nullable String arrivals,
      int connections,
      int pipeline,
      int threads,
      String driver,
      long warmupMillis,
      long durationMillis,
      long timeoutMillis) {

    public boolean closedLoop() {
      return stages.isEmpty();
    }
  }

  /** A rate, in operations a second, that moves evenly from one value to another. */
  public record Stage(double fromRate, double toRate, long durationMillis) {}

  /** A kind of operation. Intervals name it by its place in {@link Plan#operations}. */
  public record Operation(String workload, String name) {
    public String fullName() {
      return workload.equals(name) ? name : workload + "." + name;
    }

    /** Whether a threshold's {@code of} covers this operation. */
    public boolean isNamedBy(String of) {
      return of.equalsIgnoreCase(workload) || of.equalsIgnoreCase(workload + "." + name);
    }
  }

  /** Shard {@code number} of {@code count}, counted from 1. */
  public record Shard(int number, int count) {}

  /** The generator's machine. */
  public record Host(
      String name, String os, @Nullable String cpu, int cores, long memoryBytes, String java) {}

  /**
   * An earlier run that this one must not fall behind.
   *
   * @param tolerance the share by which a figure may be worse, such as 0.1
   */
  public record Baseline(String folder, double tolerance) {}
}
