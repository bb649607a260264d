package io.redquake.harness.fault;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.reports.text.Show;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Removes a big hash in one of the ways that are advised. It need not hold the server to count. */
record BigDelete(Way way, long size) implements Fault {
  private static final int BATCH_FIELDS = 1_000;

  enum Way {
    DEL,
    UNLINK,
    BATCHES,
    EXPIRY
  }

  static Fault read(Settings settings) {
    return new BigDelete(
        settings.get("by", Type.choice(Way.class), Way.DEL),
        settings.get("size", Type.count(1, 20_000_000), 1_000_000L));
  }

  @Override
  public Duration length() {
    return Duration.ZERO;
  }

  @Override
  public String description() {
    return "removal of a hash of " + Show.count(size) + " fields by " + way;
  }

  @Override
  public boolean needsPrimary() {
    return true;
  }

  @Override
  public void prepare(Session session, String keys, int episodes) {
    BigData.HASH.ensureCopies(session, keys, size, episodes);
  }

  @Override
  public void run(Episode episode) {
    String key = BigData.copyKey(episode.keys(), size, episode.repeat());
    try (Session session = episode.connect()) {
      BigData.HASH.ensure(session, key, size);
      episode.begin();
      switch (way) {
        case DEL, UNLINK -> session.call(way.name(), key);
        case BATCHES -> deleteInBatches(session, key);
        // Not a time in the past, which a server takes for a plain deletion.
        case EXPIRY -> session.call("PEXPIRE", key, 20);
      }
      var _ = episode.awaitWhileRunning(() -> isGone(session, key));
      episode.effect(
          isGone(session, key), "the removal took " + Words.millis(episode.elapsedNanos()));
    }
  }

  private static boolean isGone(Session session, String key) {
    return session.call("EXISTS", key).longOr(-1) == 0;
  }

  private static void deleteInBatches(Session session, String key) {
    String cursor = "0";
    do {
      ReplyReader page = session.call("HSCAN", key, cursor, "COUNT", BATCH_FIELDS);
      cursor = page.next().text();
      List<Object> command = new ArrayList<>(List.of("HDEL", key));
      for (int left = page.next().elements(); left > 0; left -= 2) {
        command.add(page.next().copyContent());
        page.next();
      }
      if (command.size() > 2) {
        session.call(command.toArray());
      }
    } while (!cursor.equals("0"));
  }
}
