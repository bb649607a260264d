package io.redquake.harness.fault;

import io.redquake.workloads.api.Session;
import java.time.Duration;

/** SCRIPT FLUSH, which is what clients meet after a restart or a failover. */
record ScriptFlush() implements Fault {
  @Override
  public Duration length() {
    return Duration.ZERO;
  }

  @Override
  public String description() {
    return "SCRIPT FLUSH";
  }

  @Override
  public void prepare(Session session, String keys, int episodes) {
    session.call("SCRIPT", "EXISTS", "0".repeat(40));
  }

  @Override
  public void run(Episode episode) {
    try (Session session = episode.connect()) {
      String digest = session.call("SCRIPT", "LOAD", "return 'flushed by Redquake'").text();
      episode.begin();
      session.call("SCRIPT", "FLUSH");
      boolean isGone = session.call("SCRIPT", "EXISTS", digest).next().longOr(-1) == 0;
      episode.effect(isGone, "a script loaded before is " + (isGone ? "gone" : "still there"));
    }
  }
}
