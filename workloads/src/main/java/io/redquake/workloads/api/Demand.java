package io.redquake.workloads.api;

/**
 * The most that a run will ask of one workload, warm-up included.
 *
 * @param peakPerSecond its highest rate
 */
public record Demand(double operations, double peakPerSecond) {
  public Demand times(double share) {
    return new Demand(operations * share, peakPerSecond * share);
  }
}
