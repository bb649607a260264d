package io.redquake.harness.fault;

import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;

/** CLIENT PAUSE. A pause of all commands holds CLIENT UNPAUSE too, so it cannot be cut short. */
record ClientPause(Mode mode, Duration length) implements Fault {
  enum Mode {
    ALL,
    WRITE
  }

  static Fault read(Settings settings) {
    Mode mode = settings.get("mode", Type.choice(Mode.class), Mode.ALL);
    Type<Duration> type = mode == Mode.ALL ? DebugSleep.BEYOND_RECALL : FaultKind.SOME_TIME;
    return new ClientPause(mode, settings.get("for", type, FaultKind.ONE_SECOND));
  }

  @Override
  public String description() {
    return "CLIENT PAUSE " + mode + Words.lasting(length);
  }

  @Override
  public boolean needsPrimary() {
    return mode == Mode.WRITE;
  }

  @Override
  public void prepare(Session session, String keys, int episodes) {
    session.call("CLIENT", "PAUSE", 0, mode);
  }

  @Override
  public void run(Episode episode) {
    try (Session session = episode.connect()) {
      episode.begin();
      session.call("CLIENT", "PAUSE", length.toMillis(), mode);
      Probe probe =
          mode == Mode.ALL
              ? new Probe(episode, "PING")
              : new Probe(episode, "DEL", episode.keys() + "probe");
      var _ = episode.holdUntil(length.dividedBy(2));
      boolean held = !probe.isAnswered();
      episode.hold();
      if (episode.stage.isStopping()) {
        var _ = session.attempt("CLIENT", "UNPAUSE");
      }
      probe.await();
      episode.effect(
          held,
          (mode == Mode.ALL ? "a PING" : "a write")
              + " waited "
              + Words.millis(probe.unansweredNanos()));
      if (probe.isAnswered()) {
        episode.healing(true, "then it was answered");
      }
    }
  }
}
