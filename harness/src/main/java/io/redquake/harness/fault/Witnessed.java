package io.redquake.harness.fault;

import java.time.Duration;

/** A fault that another generator brings about. This one only marks when it is due. */
record Witnessed(Fault fault) implements Fault {
  @Override
  public Duration length() {
    return fault.length();
  }

  @Override
  public String description() {
    return fault.description();
  }

  @Override
  public void run(Episode episode) {
    if (fault instanceof Exec || fault instanceof Failover) {
      episode.beginOutage();
    } else {
      episode.begin();
    }
    episode.hold();
    episode.effect(true, "run by the first generator, which has the evidence");
  }
}
