package io.redquake.harness.load;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SplittableRandom;

/**
 * A fixed schedule, whatever the server does. The backlog is only the stretch of the schedule
 * between the next operation and now, so it takes no memory.
 */
final class OpenLoop implements Pacing {
  /** Keeps replies flowing while an impossible rate is being given up. */
  private static final int MAX_EXPIRED_AT_ONCE = 20_000;

  /** Warm-up that is less late than this is still sent: skipping makes the JVM compile anew. */
  private static final long KEPT_WARMUP_NANOS = 10_000_000;

  private final Mix mix;
  private final Recorder recorder;
  private final Operations operations;
  private final Schedule schedule;
  private final SplittableRandom random;
  private final long measureStartNanos;
  private final long timeoutNanos;
  private final Queue<Connection> withPlace = new ArrayDeque<>();
  private long dueNanos;

  // An operation's wait is the generator's own up to the moment at which the generator first looked
  // at it with a place free. From then on it waits for the server.
  private boolean hadPlace = true;
  private long noticedNanos;

  OpenLoop(
      Mix mix, Recorder recorder, Schedule schedule, long seed, Phases phases, long timeoutNanos) {
    this.mix = mix;
    this.recorder = recorder;
    this.operations = new Operations(recorder);
    this.schedule = schedule;
    this.random = new SplittableRandom(seed);
    this.measureStartNanos = phases.measureStartNanos();
    this.timeoutNanos = timeoutNanos;
    advance();
  }

  @Override
  public void offer(Connection connection) {
    if (connection.isReserved()) {
      connection.beginReservedIfIdle(connection.reservedDueNanos(), recorder.now());
    } else if (connection.hasPlace() && connection.markOffered()) {
      withPlace.add(connection);
    }
  }

  @Override
  public long dispatch() {
    long nowNanos = recorder.now();
    if (hadPlace) {
      noticedNanos = nowNanos;
    }
    skipWarmupBacklog(nowNanos);
    if (!expireBacklog(nowNanos - timeoutNanos, nowNanos)) {
      return nowNanos;
    }
    long limitNanos = Math.min(nowNanos, recorder.loadEndNanos() - 1);
    while (dueNanos <= limitNanos && !withPlace.isEmpty()) {
      Connection connection = withPlace.remove();
      connection.clearOffered();
      fill(connection, limitNanos);
      offer(connection);
      connection.flush();
    }
    while (!withPlace.isEmpty() && !withPlace.element().hasPlace()) {
      withPlace.remove().clearOffered();
    }
    hadPlace = !withPlace.isEmpty();
    return hadPlace && !isDrained() ? dueNanos : Schedule.NEVER;
  }

  @Override
  public void expire(Connection connection, long cutoffNanos, long nowNanos) {
    long reservedDueNanos = connection.reservedDueNanos();
    Mix.Kind kind = reservedDueNanos <= cutoffNanos ? connection.takeReservation() : null;
    if (kind != null) {
      countUnsent(kind, reservedDueNanos, nowNanos);
      offer(connection);
    }
  }

  @Override
  public boolean isDrained() {
    return dueNanos >= recorder.loadEndNanos();
  }

  @Override
  public void giveUp(long nowNanos) {
    while (!isDrained() && dueNanos <= nowNanos) {
      expireBacklog(nowNanos, nowNanos);
    }
  }

  private void fill(Connection connection, long limitNanos) {
    long nowNanos = recorder.now();
    while (dueNanos <= limitNanos && connection.hasPlace()) {
      recorder.tally(recorder.measuredCount(dueNanos)).lag(Math.max(0, noticedNanos - dueNanos));
      connection.beginOrReserve(mix.choose(random.nextInt()), dueNanos, nowNanos);
      advance();
    }
  }

  /** What a cold start has left unsent would otherwise delay the measured operations. */
  private void skipWarmupBacklog(long nowNanos) {
    long cutoffNanos = recorder.measuredCount(nowNanos) * (measureStartNanos - KEPT_WARMUP_NANOS);
    while (dueNanos < cutoffNanos) {
      // Keeps the seed's choice of each later operation.
      var _ = random.nextInt();
      advance();
    }
  }

  /** Returns false if more is left to expire. */
  private boolean expireBacklog(long cutoffNanos, long nowNanos) {
    for (int left = MAX_EXPIRED_AT_ONCE; dueNanos <= cutoffNanos && !isDrained(); left--) {
      if (left == 0) {
        return false;
      }
      if (noticedNanos > dueNanos) {
        recorder.tally(recorder.measuredCount(dueNanos)).lag(noticedNanos - dueNanos);
      }
      countUnsent(mix.choose(random.nextInt()), dueNanos, nowNanos);
      advance();
    }
    return true;
  }

  private void countUnsent(Mix.Kind kind, long wasDueNanos, long nowNanos) {
    operations.endUnsent(
        kind.index(),
        wasDueNanos,
        recorder.measuredCount(wasDueNanos),
        "no connection had a free place within the timeout",
        nowNanos);
  }

  private void advance() {
    long offsetNanos = schedule.next();
    dueNanos = offsetNanos == Schedule.NEVER ? Schedule.NEVER : measureStartNanos + offsetNanos;
  }
}
