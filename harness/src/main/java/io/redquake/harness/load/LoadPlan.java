package io.redquake.harness.load;

import io.redquake.reports.facts.Plan;
import java.time.Duration;
import java.util.List;

/**
 * How much load, and for how long.
 *
 * @param stages the rate of all threads and shards together; empty for a closed loop
 * @param pipeline the most operations in flight on one connection
 * @param timeout how long an operation waits for a reply, and also for a place to be sent from
 */
public record LoadPlan(
    List<Plan.Stage> stages,
    Arrivals arrivals,
    int connections,
    int pipeline,
    int threads,
    Duration warmup,
    Duration duration,
    Duration timeout,
    Plan.Shard shard) {

  /** The shard of a run that has only one generator. */
  public static final Plan.Shard WHOLE = new Plan.Shard(1, 1);

  public enum Arrivals {
    EVEN,
    POISSON,
    /** As a workload's timetable has them. The stages then hold only their mean rate. */
    RECORDED
  }

  public boolean closedLoop() {
    return stages.isEmpty();
  }

  public LoadPlan as(Plan.Shard part) {
    return new LoadPlan(
        stages, arrivals, connections, pipeline, threads, warmup, duration, timeout, part);
  }

  /** The length of one point of the timeline. */
  Duration interval() {
    return Duration.ofMillis(duration.compareTo(Duration.ofMinutes(5)) > 0 ? 1_000 : 250);
  }
}
