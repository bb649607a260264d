package io.redquake.harness.run;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;

/** What all of a run's keys begin with. Empty if the user turned that off. */
public record KeyPrefix(String text) {
  private static final long LOWEST_ID = Long.parseLong("10000000", 36);
  private static final int KEYS_PER_COMMAND = 200;
  private static final int KEYS_PER_SCAN = 2_000;

  /**
   * Adds a random id to the user's stem, which may well be the beginning of their own keys. It does
   * not come from the seed: two runs with one seed must not share keys.
   */
  public static KeyPrefix unique(String stem) {
    if (stem.isEmpty()) {
      return new KeyPrefix("");
    }
    return new KeyPrefix(
        stem + Long.toString(new SecureRandom().nextLong(LOWEST_ID, 36 * LOWEST_ID), 36) + ":");
  }

  boolean isOff() {
    return text.isEmpty();
  }

  /** False also for a prefix that was cut short or edited on disk. */
  boolean isUnique() {
    return text.matches("(?s).+[0-9a-z]{8}:");
  }

  /** Removes every key with this prefix from one server, and returns how many there were. */
  long removeKeys(Session session, boolean onCluster) {
    if (!isUnique()) {
      return 0;
    }
    String pattern = text.replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*";
    // Servers from before UNLINK, and some look-alikes, have only DEL.
    String remove =
        session.attempt("UNLINK", text + "-").text().startsWith("ERR unknown") ? "DEL" : "UNLINK";
    long removed = 0;
    String cursor = "0";
    do {
      ReplyReader page = session.call("SCAN", cursor, "MATCH", pattern, "COUNT", KEYS_PER_SCAN);
      cursor = page.next().text();
      List<byte[]> keys = new ArrayList<>();
      for (int left = page.next().elements(); left > 0; left--) {
        // A server that ignored MATCH must not make us delete other people's keys.
        if (page.next().text().startsWith(text)) {
          keys.add(page.copyContent());
        }
      }
      // A cluster refuses one command for keys of several slots.
      removed += remove(remove, keys, onCluster ? 1 : KEYS_PER_COMMAND, session);
    } while (!cursor.equals("0"));
    return removed;
  }

  private static long remove(String command, List<byte[]> keys, int perCommand, Session session) {
    long[] removed = {0};
    session.pipeline(
        Math.ceilDiv(keys.size(), perCommand),
        (out, i) -> {
          int from = (int) i * perCommand;
          List<byte[]> part = keys.subList(from, Math.min(keys.size(), from + perCommand));
          out.array(1L + part.size()).bulk(command);
          part.forEach(out::bulk);
        },
        (reply, _) -> {
          if (reply.isError()) {
            throw new RunException("The server refused " + command + ": " + reply.text());
          }
          removed[0] += reply.longOr(0);
        });
    return removed[0];
  }
}
