package io.redquake.harness.run;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.Session;
import java.security.SecureRandom;
import java.util.Arrays;

/** What all of a run's keys begin with. Empty if the user turned that off. */
public record KeyPrefix(String text) {
  private static final long LOWEST_ID = Long.parseLong("10000000", 36);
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

  /** Removes every key with this prefix, and returns how many there were. */
  long removeKeys(Session session) {
    if (!isUnique()) {
      return 0;
    }
    String pattern = text.replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*";
    // Servers from before UNLINK, and some look-alikes, have only DEL.
    String remove = session.attempt("UNLINK", text + "-").isError() ? "DEL" : "UNLINK";
    long removed = 0;
    String cursor = "0";
    do {
      ReplyReader page = session.call("SCAN", cursor, "MATCH", pattern, "COUNT", KEYS_PER_SCAN);
      cursor = page.next().text();
      Object[] command = new Object[1 + page.next().elements()];
      command[0] = remove;
      int words = 1;
      for (int i = 1; i < command.length; i++) {
        // A server that ignored MATCH must not make us delete other people's keys.
        if (page.next().text().startsWith(text)) {
          command[words++] = page.copyContent();
        }
      }
      if (words > 1) {
        removed += session.call(Arrays.copyOf(command, words)).longOr(0);
      }
    } while (!cursor.equals("0"));
    return removed;
  }
}
