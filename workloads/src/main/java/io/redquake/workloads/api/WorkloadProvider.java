package io.redquake.workloads.api;

import io.redquake.workloads.settings.Settings;
import java.util.function.Function;

/** A workload's name and parameters. Those on the class path are found by {@code ServiceLoader}. */
public interface WorkloadProvider {
  String name();

  /** One line for {@code redquake list}. */
  String description();

  /**
   * Reads and checks the parameters, asking for every one whatever the others are, and has no other
   * effect. The result makes a fresh workload for each run.
   */
  Function<WorkloadContext, Workload> configure(Settings parameters);
}
