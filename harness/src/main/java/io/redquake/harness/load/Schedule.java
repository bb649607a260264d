package io.redquake.harness.load;

import io.redquake.reports.facts.Plan;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;

/**
 * When one thread's operations are due, in nanoseconds from the start of the measured phase. Each
 * time is computed from the operation's number in the whole run, so that rounding cannot add up.
 * The warm-up has the negative numbers, at the rate that the first stage begins with.
 */
final class Schedule implements LongSupplier {
  static final long NEVER = Long.MAX_VALUE;

  private final List<Plan.Stage> stages;
  private final boolean poisson;
  private final SplittableRandom random;
  private final int stride;

  /** Whole for even arrivals. Poisson arrivals are even ones with exponential gaps. */
  private double number;

  private int nextStage;
  private double stageFirstNumber;
  private double stageEndNumber;
  private long stageStartNanos;
  private long stageEndNanos;
  private double startRate;
  private double acceleration;

  Schedule(LoadPlan plan, int thread, long seed) {
    this(
        plan,
        plan.threads() * plan.shard().count(),
        thread * plan.shard().count() + plan.shard().number() - 1,
        seed);
  }

  private Schedule(LoadPlan plan, int stride, int lane, long seed) {
    stages = plan.stages();
    poisson = plan.arrivals() == LoadPlan.Arrivals.POISSON;
    random = new SplittableRandom(seed);
    this.stride = stride;
    enterNextStage();
    double warmupOperations = startRate * plan.warmup().toNanos() / 1e9;
    number = poisson ? gap() - warmupOperations : lane - Math.floor(warmupOperations);
  }

  /** Of all threads and shards together. */
  static Schedule ofWholeRun(LoadPlan plan, long seed) {
    return new Schedule(plan, 1, 0, seed);
  }

  @Override
  public long getAsLong() {
    return next();
  }

  /** The next operation's due time, or {@link #NEVER} after the last stage. */
  long next() {
    double current = number;
    number += gap();
    while (current >= stageEndNumber) {
      if (nextStage == stages.size()) {
        return NEVER;
      }
      enterNextStage();
    }
    double operations = current - stageFirstNumber;
    // Solves operations = rate * t + acceleration * t^2 / 2 in a form that holds for no
    // acceleration too, and has no branch that would tell the warm-up from what follows.
    double squared = startRate * startRate + 2 * acceleration * Math.max(0, operations);
    double meanRate = (startRate + Math.sqrt(Math.max(0, squared))) / 2;
    return stageStartNanos + Math.round(operations * 1e9 / Math.max(meanRate, Double.MIN_NORMAL));
  }

  private double gap() {
    return poisson ? stride * random.nextExponential() : stride;
  }

  private void enterNextStage() {
    Plan.Stage stage = stages.get(nextStage++);
    startRate = stage.fromRate();
    acceleration = (stage.toRate() - startRate) * 1_000 / stage.durationMillis();
    stageFirstNumber = stageEndNumber;
    stageEndNumber += (startRate + stage.toRate()) * stage.durationMillis() / 2_000;
    stageStartNanos = stageEndNanos;
    stageEndNanos += stage.durationMillis() * 1_000_000;
  }
}
