package io.redquake.harness.load;

import io.redquake.workloads.api.Timetable;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Steps through the operations of a timetable that one thread of one shard sends. */
final class TimetableCursor implements LongSupplier {
  private final Timetable timetable;
  private final LoadPlan plan;
  private final int thread;

  /** The times of all threads' operations, if the plan's rate takes the place of the recorded. */
  private final @Nullable Schedule atRate;

  private int operation = -1;

  /** {@code seed} must be the same for every thread. */
  TimetableCursor(Timetable timetable, LoadPlan plan, int thread, long seed) {
    this.timetable = timetable;
    this.plan = plan;
    this.thread = thread;
    this.atRate =
        plan.arrivals() == LoadPlan.Arrivals.RECORDED ? null : Schedule.ofWholeRun(plan, seed);
  }

  /** Moves to the next operation, and returns when it is due as {@link Schedule#next} does. */
  @Override
  public long getAsLong() {
    while (operation + 1 < timetable.size()) {
      operation++;
      long offsetNanos =
          atRate == null
              ? timetable.offsetNanos(operation) - plan.warmup().toNanos()
              : atRate.next();
      boolean inShard =
          timetable.lane(operation) % plan.shard().count() == plan.shard().number() - 1;
      if (inShard && connectionInShard() % plan.threads() == thread) {
        return offsetNanos;
      }
    }
    return Schedule.NEVER;
  }

  int operation() {
    return operation;
  }

  int thread() {
    return thread;
  }

  /** Among the thread's own. */
  int connection() {
    return connectionInShard() / plan.threads();
  }

  private int connectionInShard() {
    return timetable.lane(operation) / plan.shard().count() % plan.connections();
  }
}
