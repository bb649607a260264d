package io.redquake.harness.load;

import java.util.SplittableRandom;

/** Full speed: every place that comes free is filled at once, so an operation is due when sent. */
final class ClosedLoop implements Pacing {
  private final Mix mix;
  private final Recorder recorder;
  private final SplittableRandom random;

  ClosedLoop(Mix mix, Recorder recorder, long seed) {
    this.mix = mix;
    this.recorder = recorder;
    this.random = new SplittableRandom(seed);
  }

  @Override
  public void offer(Connection connection) {
    long nowNanos = recorder.now();
    if (nowNanos >= recorder.loadEndNanos()) {
      connection.takeReservation();
      return;
    }
    connection.beginReservedIfIdle(nowNanos, nowNanos);
    while (connection.hasPlace()) {
      connection.beginOrReserve(mix.choose(random.nextInt()), nowNanos, nowNanos);
    }
  }

  /** Without this, a dead server would cause no errors, since nothing would be scheduled. */
  @Override
  public void expire(Connection connection, long cutoffNanos, long nowNanos) {
    long sinceNanos = connection.downSinceNanos();
    if (!connection.isReady()
        && sinceNanos <= cutoffNanos
        && sinceNanos < recorder.loadEndNanos()) {
      Tally tally = recorder.tally(recorder.measuredCount(nowNanos));
      tally.unsent(mix.choose(random.nextInt()).index(), nowNanos - sinceNanos);
      tally.error("unsent", 1, "no connection: " + connection.lastFailure());
      connection.restartDownTime(nowNanos);
    }
  }
}
