package io.redquake.workloads.api;

/**
 * A number that a workload reports beside its checks.
 *
 * @param unit {@code %}, or empty for a count or ratio
 */
public record Figure(String name, double value, String unit) {}
