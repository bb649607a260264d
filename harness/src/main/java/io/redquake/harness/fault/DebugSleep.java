package io.redquake.harness.fault;

import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.math.BigDecimal;
import java.time.Duration;

/** The command thread sleeps. Nothing can wake it, so the length is limited. */
record DebugSleep(Duration length) implements Fault {
  static final Type<Duration> BEYOND_RECALL =
      Type.duration(Duration.ofMillis(1), Duration.ofSeconds(30));

  static Fault read(Settings settings) {
    return new DebugSleep(settings.get("for", BEYOND_RECALL, FaultKind.ONE_SECOND));
  }

  @Override
  public String description() {
    return "DEBUG SLEEP" + Words.lasting(length);
  }

  @Override
  public void prepare(Session session, String keys, int episodes) {
    session.call("DEBUG", "SLEEP", 0);
  }

  @Override
  public void run(Episode episode) {
    try (Session session = episode.connect()) {
      episode.begin();
      session.call("DEBUG", "SLEEP", BigDecimal.valueOf(length.toNanos(), 9).toPlainString());
      long sleptNanos = episode.elapsedNanos();
      episode.effect(
          sleptNanos >= length.toNanos() / 2, "the server slept for " + Words.millis(sleptNanos));
    }
  }
}
