package io.redquake.workloads.api;

import java.nio.file.Path;
import java.util.function.LongSupplier;

/**
 * What a workload knows of its run.
 *
 * @param name unique among the run's workloads; its keys and checks carry it
 * @param keyPrefix begins every key; no other run or shard has it
 * @param seed this workload's own
 * @param historyFolder an existing folder for this workload's files
 * @param clockNanos the run's clock, the same that times operations
 */
public record WorkloadContext(
    String name,
    String keyPrefix,
    long seed,
    int threads,
    int connections,
    int pipeline,
    Path historyFolder,
    LongSupplier clockNanos) {}
