package io.redquake.harness.fault;

import io.redquake.harness.target.Polling;
import io.redquake.workloads.settings.Settings;
import java.time.Duration;

/** The server's process is frozen, as by a paused virtual machine or a long swap. */
record Pause(Duration length) implements Fault {
  static Fault read(Settings settings) {
    return new Pause(FaultKind.length(settings));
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
      long signalledNanos = System.nanoTime();
      // A process's threads stop one by one, so a busy one may still answer for a moment.
      Duration look = Duration.ofNanos(Math.min(Polling.PERIOD_NANOS, length.toNanos() / 4));
      Probe ping = new Probe(episode, "PING");
      while (episode.pause(look)) {
        ping = ping.isAnswered() ? new Probe(episode, "PING") : ping;
      }
      long heldNanos = System.nanoTime() - signalledNanos;
      boolean frozen = !ping.isAnswered() && ping.unansweredNanos() >= heldNanos / 2;
      episode.effect(
          frozen,
          frozen
              ? "a PING went unanswered for " + Words.millis(ping.unansweredNanos())
              : "the server went on answering");
    } finally {
      episode.server().resume();
    }
  }
}
