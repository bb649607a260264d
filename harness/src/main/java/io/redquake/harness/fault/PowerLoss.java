package io.redquake.harness.fault;

import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.StartedServer;
import io.redquake.harness.target.TargetSpec;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.reports.text.Show;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import java.time.Duration;
import java.util.Optional;

/**
 * An outage in which the reference server first cuts its log back to what it has fsynced. SIGKILL
 * alone leaves the rest in the page cache, where a restarted server finds it.
 */
record PowerLoss(Duration length) implements Fault {
  static Fault read(Settings settings) {
    return new PowerLoss(Outage.down(settings));
  }

  @Override
  public String description() {
    return outage().description();
  }

  @Override
  public Optional<String> refusal(TargetSpec target) {
    return target.kind() == TargetSpec.Kind.REFERENCE
        ? Optional.empty()
        : Optional.of(
            "needs the reference server, which knows what it has fsynced; on others,"
                + " 'truncate-aof' comes nearest");
  }

  @Override
  public void run(Episode episode) {
    episode.connect().close();
    outage().run(episode);
  }

  private Outage outage() {
    return new Outage(length, "a power cut", PowerLoss::cut, _ -> Optional.empty());
  }

  private static void cut(Episode episode, StartedServer server) {
    try (Session session = SocketSession.open(server.endpoint(), Stage.REPLY_LIMIT)) {
      ReplyReader loss = session.call("DEBUG", "POWER-LOSS", "REPORT");
      long bytes = loss.next().longOr(0);
      long windowMillis = loss.next().longOr(0);
      if (!"yes".equals(server.settings().get("appendonly"))) {
        episode.effect(true, "with no append-only file, all since the last snapshot is gone");
      } else if (bytes == 0) {
        episode.effect(true, "everything had been fsynced, so nothing was discarded");
      } else {
        episode.effect(
            true,
            "discarded the last %s ms of writes, %s bytes that had not been fsynced"
                .formatted(Show.count(windowMillis), Show.count(bytes)));
      }
    } finally {
      var _ = Outage.killIfAlive(server);
    }
  }
}
