package io.redquake.harness.fault;

import io.redquake.harness.target.TargetSpec;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.reports.text.Show;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.Optional;

/** The reference server collects its whole heap: once, or again and again for a length of time. */
record FullGc(Duration length) implements Fault {
  static Fault read(Settings settings) {
    return new FullGc(settings.get("for", Type.DURATION, Duration.ZERO));
  }

  @Override
  public String description() {
    return length.isZero() ? "a full collection" : "full collections" + Words.lasting(length);
  }

  @Override
  public Optional<String> refusal(TargetSpec target) {
    return JvmFault.unlessReference(target);
  }

  @Override
  public void prepare(Session session, String keys, int episodes) {
    session.call("DEBUG", "CHAOS-HITS");
  }

  @Override
  public void run(Episode episode) {
    long collections = 0;
    long micros = 0;
    try (Session session = episode.connect()) {
      episode.begin();
      do {
        ReplyReader reply = session.call("DEBUG", "CHAOS-GC");
        collections += reply.next().longOr(0);
        micros += reply.next().longOr(0);
      } while (episode.hasTimeLeft());
    } finally {
      episode.effect(
          collections > 0,
          "the JVM's count of collections rose by %s, in %s"
              .formatted(Show.count(collections), Words.millis(micros * 1_000)));
    }
  }
}
