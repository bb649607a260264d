package io.redquake.harness.load;

import io.redquake.workloads.api.Timetable;
import java.util.ArrayDeque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Queue;

/**
 * A workload's own sequence of operations. Each waits for its own connection, behind the earlier
 * ones of that connection alone. The backlog is bounded by the timetable's size.
 */
final class TimetableLoop implements Pacing {
  /** Keeps replies flowing while a burst falls due. */
  private static final int MAX_RELEASED_AT_ONCE = 20_000;

  private record Waiting(int operation, long dueNanos) {}

  private final Timetable.Follower workload;
  private final Timetable timetable;
  private final List<Mix.Kind> kinds;
  private final Recorder recorder;
  private final TimetableCursor cursor;
  private final int thread;
  private final long measureStartNanos;
  private final List<Connection> connections;
  private final IdentityHashMap<Connection, Queue<Waiting>> queues = new IdentityHashMap<>();
  private long waitingCount;
  private long dueNanos;

  TimetableLoop(
      Timetable.Follower workload,
      Mix mix,
      Recorder recorder,
      TimetableCursor cursor,
      Phases phases,
      List<Connection> connections) {
    this.workload = workload;
    this.timetable = workload.timetable();
    this.kinds = mix.kinds();
    this.recorder = recorder;
    this.cursor = cursor;
    this.thread = cursor.thread();
    this.measureStartNanos = phases.measureStartNanos();
    this.connections = connections;
    advance();
  }

  @Override
  public void offer(Connection connection) {
    Queue<Waiting> queue = queueOf(connection);
    while (!queue.isEmpty() && connection.hasPlace()) {
      Waiting next = take(queue);
      workload.cue(thread, next.operation);
      connection.beginOrReserve(kindOf(next), next.dueNanos, recorder.now());
    }
  }

  @Override
  public long dispatch() {
    long nowNanos = recorder.now();
    for (int left = MAX_RELEASED_AT_ONCE; left > 0 && isDue(nowNanos); ) {
      Connection connection = connections.get(cursor.connection());
      do {
        recorder.tally(recorder.measuredCount(dueNanos)).lag(nowNanos - dueNanos);
        queueOf(connection).add(new Waiting(cursor.operation(), dueNanos));
        waitingCount++;
        advance();
      } while (--left > 0
          && isDue(nowNanos)
          && connections.get(cursor.connection()).equals(connection));
      offer(connection);
      connection.flush();
    }
    return dueNanos < recorder.loadEndNanos() ? dueNanos : Schedule.NEVER;
  }

  @Override
  public void expire(Connection connection, long cutoffNanos, long nowNanos) {
    Queue<Waiting> queue = queueOf(connection);
    while (!queue.isEmpty() && queue.element().dueNanos <= cutoffNanos) {
      countUnsent(take(queue), nowNanos);
    }
  }

  @Override
  public boolean isDrained() {
    return waitingCount == 0 && dueNanos >= recorder.loadEndNanos();
  }

  @Override
  public void giveUp(long nowNanos) {
    connections.forEach(connection -> expire(connection, nowNanos, nowNanos));
    for (; isDue(nowNanos); advance()) {
      countUnsent(new Waiting(cursor.operation(), dueNanos), nowNanos);
    }
  }

  private boolean isDue(long nowNanos) {
    return dueNanos <= nowNanos && dueNanos < recorder.loadEndNanos();
  }

  private void countUnsent(Waiting late, long nowNanos) {
    new Operations(recorder)
        .endUnsent(
            kindOf(late).index(),
            late.dueNanos,
            recorder.measuredCount(late.dueNanos),
            "its connection had no free place within the timeout",
            nowNanos);
  }

  private Waiting take(Queue<Waiting> queue) {
    waitingCount--;
    return queue.remove();
  }

  private Mix.Kind kindOf(Waiting waiting) {
    return kinds.get(timetable.type(waiting.operation));
  }

  private Queue<Waiting> queueOf(Connection connection) {
    return queues.computeIfAbsent(connection, _ -> new ArrayDeque<>());
  }

  private void advance() {
    long offsetNanos = cursor.getAsLong();
    dueNanos = offsetNanos == Schedule.NEVER ? Schedule.NEVER : measureStartNanos + offsetNanos;
  }
}
