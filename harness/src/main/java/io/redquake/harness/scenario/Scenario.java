package io.redquake.harness.scenario;

import io.redquake.harness.driver.Driver;
import io.redquake.harness.fault.FaultPlan;
import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.load.Wait;
import io.redquake.harness.target.TargetSpec;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.Threshold;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A checked scenario, with its defaults filled in.
 *
 * @param keyPrefix what the run's own unique prefix begins with; empty for no prefix at all
 * @param resolvedYaml runs the same again, and holds no secret
 */
public record Scenario(
    String name,
    String description,
    long seed,
    TargetSpec target,
    String keyPrefix,
    LoadPlan load,
    Driver driver,
    Replication replication,
    List<WorkloadSpec> workloads,
    FaultPlan faults,
    Expectations expect,
    List<StatedThreshold> thresholds,
    Plan.@Nullable Baseline baseline,
    String resolvedYaml) {

  /**
   * What the checks allow, and may take.
   *
   * @param lostWrites how long before an outage acknowledged writes may vanish
   * @param staleReads how old a replica's answer may be
   */
  public record Expectations(Allowance lostWrites, Allowance staleReads, Duration checkBudget) {}

  /** How the load uses replicas. */
  public record Replication(boolean readsFromReplicas, @Nullable Wait acknowledgement) {}

  /** A threshold and where it was written, since its {@code of} can only be checked later. */
  public record StatedThreshold(Threshold threshold, String origin) {}
}
