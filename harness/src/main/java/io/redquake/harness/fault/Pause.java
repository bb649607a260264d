package io.redquake.harness.fault;

import io.redquake.workloads.settings.Settings;
import java.time.Duration;

/** The server's process is frozen, as by a paused virtual machine or a long swap. */
record Pause(Duration length) implements Fault {
  static Fault read(Settings settings) {
    return new Pause(settings.get("for", FaultKind.SOME_TIME, FaultKind.ONE_SECOND));
  }

  @Override
  public String description() {
    return "SIGSTOP" + Words.lasting(length);
  }

  @Override
  public void run(Episode episode) {
    episode.begin();
    try {
      episode.server().suspend();
      // A process's threads stop one by one, so a busy one may still answer for a moment.
      long graceNanos = Math.min(100_000_000, length.toNanos() / 2);
      Probe ping = new Probe(episode, graceNanos, new Object[] {"PING"});
      episode.hold();
      episode.effect(
          !ping.isAnswered(), "a PING went unanswered for " + Words.millis(ping.unansweredNanos()));
    } finally {
      episode.server().resume();
    }
  }
}
