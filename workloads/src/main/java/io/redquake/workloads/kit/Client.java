package io.redquake.workloads.kit;

import io.redquake.workloads.check.Check;
import io.redquake.workloads.history.Recorder;

/**
 * One connection, as a {@link Call} sees it. All but the number belong to its thread.
 *
 * @param check hears of replies that do not fit their commands
 */
public record Client(
    int thread, int connection, Rng rng, KeyChoice.Picker picker, Recorder recorder, Check check) {}
