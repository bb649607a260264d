package io.redquake.harness.fault;

import io.redquake.harness.target.Info;
import io.redquake.reports.text.Show;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;

/** Many keys, built beforehand, are given the same deadline, and the server must remove them. */
record ExpiryStorm(long size) implements Fault {
  /** Giving out the deadline takes time, and it should not pass meanwhile. */
  private static final long KEYS_PER_MILLI = 200;

  /** A server stops its search for expired keys when few of those that it tries are. */
  private static final double NEARLY_ALL = 0.9;

  private static final Duration SWEEP_LIMIT = Duration.ofSeconds(5);

  static Fault read(Settings settings) {
    return new ExpiryStorm(settings.get("size", Type.count(1, 20_000_000), 100_000L));
  }

  @Override
  public Duration length() {
    return Duration.ZERO;
  }

  @Override
  public String description() {
    return Show.count(size) + " keys expire at once";
  }

  @Override
  public boolean needsPrimary() {
    return true;
  }

  @Override
  public void prepare(Session session, String keys, int episodes) {
    BigData.STRINGS.ensureCopies(session, keys, size, episodes);
  }

  @Override
  public void run(Episode episode) {
    String key = BigData.copyKey(episode.keys(), size, episode.repeat());
    try (Session session = episode.connect()) {
      BigData.STRINGS.ensure(session, key, size);
      long expiredBefore = expired(session);
      episode.begin();
      Duration due = Duration.ofMillis(50 + size / KEYS_PER_MILLI);
      // Never a time that has passed, which would delete the key instead of leaving it to expire.
      session.load(
          size,
          (out, i) ->
              out.command(
                  "PEXPIRE",
                  BigData.stringKey(key, i),
                  Math.max(5, (due.toNanos() - episode.elapsedNanos()) / 1_000_000)));
      var _ = episode.holdUntil(due);
      long giveUpNanos = episode.elapsedNanos() + SWEEP_LIMIT.toNanos();
      var _ =
          episode.awaitWhileRunning(() ->
              (double) (expired(session) - expiredBefore) >= NEARLY_ALL * (double) size
                  || episode.elapsedNanos() > giveUpNanos);
      episode.end();
      long expired = expired(session) - expiredBefore;
      boolean isGone = session.call("EXISTS", BigData.stringKey(key, 0)).longOr(-1) == 0;
      episode.effect(
          isGone && (expired > 0 || expiredBefore < 0),
          "their deadline came after %s, and the server had expired %s keys after %s"
              .formatted(
                  Words.millis(due.toNanos()),
                  Show.count(expired),
                  Words.millis(episode.elapsedNanos())));
    }
  }

  private static long expired(Session session) {
    return Info.of(session, "stats").number("expired_keys");
  }
}
