package io.redquake.harness.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Removes every key with a run's prefix from one server. */
final class KeyRemoval {
  private static final int KEYS_PER_COMMAND = 200;
  private static final int KEYS_PER_SCAN = 2_000;
  private static final String START_AND_END = "0";

  private final Session session;
  private final byte[] prefix;
  private final String pattern;
  private final String command;
  private final int keysPerCommand;
  private final RespWriter request = new RespWriter();

  private KeyRemoval(String prefix, Session session, boolean onCluster) {
    this.session = session;
    this.prefix = prefix.getBytes(UTF_8);
    pattern = prefix.replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*";
    // Servers from before UNLINK, and some look-alikes, have only DEL.
    command =
        session.attempt("UNLINK", prefix + "-").text().startsWith("ERR unknown") ? "DEL" : "UNLINK";
    // A cluster refuses one command for keys of several slots.
    keysPerCommand = onCluster ? 1 : KEYS_PER_COMMAND;
  }

  /** Returns how many keys there were. */
  static long run(KeyPrefix prefix, Session session, boolean onCluster) {
    return prefix.isUnique() ? new KeyRemoval(prefix.text(), session, onCluster).removeAll() : 0;
  }

  /** The server removes one page's keys while we read the next, so it never waits for us. */
  private long removeAll() {
    long removed = 0;
    int unanswered = 0;
    String cursor = START_AND_END;
    askForPage(cursor);
    send();
    do {
      ReplyReader page = accepted("SCAN");
      cursor = page.next().text();
      if (!cursor.equals(START_AND_END)) {
        askForPage(cursor);
      }
      int removals = askToRemove(ownKeys(page));
      send();
      removed += countRemoved(unanswered);
      unanswered = removals;
    } while (!cursor.equals(START_AND_END));
    return removed + countRemoved(unanswered);
  }

  private void askForPage(String cursor) {
    request.command("SCAN", cursor, "MATCH", pattern, "COUNT", KEYS_PER_SCAN);
  }

  /** A server that ignored MATCH must not make us delete other people's keys. */
  private List<byte[]> ownKeys(ReplyReader page) {
    List<byte[]> keys = new ArrayList<>();
    for (int left = page.next().elements(); left > 0; left--) {
      byte[] key = page.next().copyContent();
      if (Arrays.equals(key, 0, Math.min(key.length, prefix.length), prefix, 0, prefix.length)) {
        keys.add(key);
      }
    }
    return keys;
  }

  /** Returns how many commands that takes. */
  private int askToRemove(List<byte[]> keys) {
    for (int from = 0; from < keys.size(); from += keysPerCommand) {
      List<byte[]> part = keys.subList(from, Math.min(keys.size(), from + keysPerCommand));
      request.array(1L + part.size()).bulk(command);
      part.forEach(request::bulk);
    }
    return Math.ceilDiv(keys.size(), keysPerCommand);
  }

  private void send() {
    session.send(request);
    request.clear();
  }

  private long countRemoved(int replies) {
    long removed = 0;
    for (int left = replies; left > 0; left--) {
      removed += accepted(command).longOr(0);
    }
    return removed;
  }

  private ReplyReader accepted(String asked) {
    ReplyReader reply = session.receive();
    if (reply.isError()) {
      throw new RunException("The server refused " + asked + ": " + reply.text());
    }
    return reply;
  }
}
