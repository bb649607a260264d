package io.redquake.harness.fault;

import io.redquake.harness.target.Polling;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import java.time.Duration;

/**
 * A Lua script that loops until SCRIPT KILL. Other clients wait, and get BUSY from {@code
 * busyAfter} on; only from then on does the server read SCRIPT KILL.
 */
record BusyScript(Duration length, Duration busyAfter) implements Fault {
  private static final String THRESHOLD = "busy-reply-threshold";
  private static final long GRACE_SECONDS = 10;

  /** It ends by itself after ARGV[1] seconds, in case the harness is killed. */
  private static final String LOOP =
      """
      local deadline = redis.call('TIME')[1] + ARGV[1]
      while redis.call('TIME')[1] + 0 < deadline do
        for _ = 1, 100000 do end
      end
      """;

  static Fault read(Settings settings) {
    Duration length = FaultKind.length(settings);
    Duration usual = Duration.ofMillis(Math.clamp(length.toMillis() / 2, 1, 5_000));
    Duration busyAfter = settings.get("busy-after", DebugSleep.BEYOND_RECALL, usual);
    if (busyAfter.compareTo(length) > 0) {
      throw settings.problem("busy-after", "'busy-after' must not be longer than 'for'");
    }
    return new BusyScript(length, busyAfter);
  }

  @Override
  public String description() {
    return "a busy script" + Words.lasting(length) + ", then SCRIPT KILL";
  }

  @Override
  public void prepare(Session session, String keys, int episodes) {
    session.call("EVAL", LOOP, 0, 0);
    ChangedSettings.requireChangeable(session, THRESHOLD);
  }

  @Override
  public void run(Episode episode) {
    try (Session script = episode.connect();
        Session killer = episode.connect()) {
      episode.stage.settings.set(episode, killer, THRESHOLD, Long.toString(busyAfter.toMillis()));
      episode.begin();
      script.send(new RespWriter().command("EVAL", LOOP, 0, length.toSeconds() + GRACE_SECONDS));
      // The kill must not overtake the script, even if the run is stopped at once.
      boolean busy =
          Polling.eventually(
              Duration.ofSeconds(GRACE_SECONDS), () -> killer.attempt("PING").isError());
      episode.effect(
          busy,
          busy
              ? "a PING got BUSY after " + Words.millis(episode.elapsedNanos())
              : "no PING got BUSY");
      episode.hold();
      ReplyReader killed = killer.attempt("SCRIPT", "KILL");
      episode.note(killed.isError() ? "SCRIPT KILL got " + killed.text() : "SCRIPT KILL ended it");
      var _ = script.receive();
      episode.end();
    } finally {
      episode.stage.settings.putBack(episode);
    }
  }
}
