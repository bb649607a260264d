package io.redquake.harness.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.Printable;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.api.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows a server's SLOWLOG. An entry is placed between the two polls that it appeared between,
 * since the server's clock is never compared with ours. Only its command and key are kept.
 */
final class SlowLog {
  private static final int MAX_ENTRIES_PER_POLL = 16;

  private record Entry(long id, long durationMicros, List<byte[]> arguments) {}

  private final LongSupplier nowMillis;
  private final Consumer<Fact> facts;
  private long lastId = Long.MAX_VALUE;
  private long lastAskedMillis;
  private boolean denied;

  SlowLog(LongSupplier nowMillis, Consumer<Fact> facts) {
    this.nowMillis = nowMillis;
    this.facts = facts;
  }

  /** The server has started again, and so has its numbering. */
  void restarted() {
    lastId = -1;
  }

  void poll(Session session) {
    if (denied) {
      return;
    }
    long askedMillis = nowMillis.getAsLong();
    ReplyReader reply = session.attempt("SLOWLOG", "GET", 1);
    long answeredMillis = nowMillis.getAsLong();
    if (reply.isError()) {
      denied = ServerMonitor.isDenial(reply);
      if (denied) {
        facts.accept(
            new Fact.Note(
                "The server denies SLOWLOG, so slow commands cannot be named as causes."));
      }
      return;
    }
    List<Entry> newest = entries(reply);
    long newestId = newest.isEmpty() ? -1 : newest.getFirst().id();
    if (newestId > lastId) {
      for (Entry entry :
          entries(session.attempt("SLOWLOG", "GET", MAX_ENTRIES_PER_POLL)).reversed()) {
        if (entry.id() > lastId && entry.id() <= newestId && !entry.arguments().isEmpty()) {
          facts.accept(describe(entry, answeredMillis, session));
        }
      }
    }
    lastId = newestId;
    lastAskedMillis = askedMillis;
  }

  private Fact describe(Entry entry, long answeredMillis, Session session) {
    long earliestMillis = Math.min(answeredMillis, lastAskedMillis + entry.durationMicros() / 1000);
    return new Fact.SlowCommand(
        (earliestMillis + answeredMillis) / 2,
        (answeredMillis - earliestMillis) / 2 + 1,
        entry.durationMicros(),
        shown(entry.arguments().getFirst()).toUpperCase(Locale.ROOT),
        firstKey(entry, session));
  }

  /** The server is asked which argument is a key; any other may be somebody's secret. */
  private static @Nullable String firstKey(Entry entry, Session session) {
    List<Object> question = new ArrayList<>(List.of("COMMAND", "GETKEYS"));
    question.addAll(entry.arguments());
    ReplyReader keys = session.attempt(question.toArray());
    return keys.elements() == 0 ? null : shown(keys.next().copyContent());
  }

  private static String shown(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    return text.matches("[^\\p{C}\\ufffd\"]+") ? text : Printable.quote(bytes);
  }

  private static List<Entry> entries(ReplyReader reply) {
    List<Entry> entries = new ArrayList<>();
    for (int left = reply.elements(); left > 0; left--) {
      int fields = reply.next().elements();
      long id = reply.next().longOr(-1);
      long durationMicros = reply.next().next().longOr(0);
      List<byte[]> arguments = new ArrayList<>();
      for (int words = reply.next().elements(); words > 0; words--) {
        arguments.add(reply.next().copyContent());
      }
      for (int field = 4; field < fields; field++) {
        reply.next().skipElements();
      }
      entries.add(new Entry(id, durationMicros, arguments));
    }
    return entries;
  }
}
