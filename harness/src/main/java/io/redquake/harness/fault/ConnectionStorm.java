package io.redquake.harness.fault;

import io.redquake.reports.text.Show;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;

/** Many clients connect at once, as after a deployment, and stay for a while. */
record ConnectionStorm(int connections, Duration length) implements Fault {
  static Fault read(Settings settings) {
    return new ConnectionStorm(
        settings.get("connections", Type.integer(1, 20_000), 1_000), FaultKind.length(settings));
  }

  @Override
  public String description() {
    return Show.count(connections) + " more connections" + Words.lasting(length);
  }

  @Override
  public void run(Episode episode) {
    episode.connect().close();
    episode.begin();
    try (Crowd crowd = new Crowd(episode, connections, out -> out.command("PING"))) {
      episode.hold();
      crowd.awaitFirstAnswer();
      episode.effect(
          crowd.served() + crowd.rejected() > 0,
          "%s were served, %s were rejected by the server and %s could not connect"
              .formatted(
                  Show.count(crowd.served()),
                  Show.count(crowd.rejected()),
                  Show.count(crowd.unconnected())));
      crowd.leave(episode);
    }
  }
}
