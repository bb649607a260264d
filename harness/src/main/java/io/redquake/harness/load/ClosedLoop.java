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
  public void unreachable(long sinceNanos, long nowNanos, String reason) {
    if (sinceNanos < recorder.loadEndNanos()) {
      new Operations(recorder)
          .endUnsent(
              mix.choose(random.nextInt()).index(),
              sinceNanos,
              recorder.measuredCount(nowNanos),
              "no connection: " + reason,
              nowNanos);
    }
  }
}
