package io.redquake.reports.analysis;

import io.redquake.reports.store.Fault;
import org.jspecify.annotations.Nullable;

/**
 * A fault from its start until recovery, and what it did to the load.
 *
 * @param endMillis the run's end if recovery was never seen
 * @param recoveryWithoutLag as it would be, at best, had the generator never been late
 * @param unavailableMillis time in which operations waited or failed and none succeeded
 * @param keptFailing whether errors outlasted every fault and went on until the run ended
 */
public record FaultWindow(
    Fault fault,
    long endMillis,
    Recovery recovery,
    Recovery recoveryWithoutLag,
    long operations,
    long errors,
    @Nullable Long worstNanos,
    long unavailableMillis,
    boolean keptFailing) {}
