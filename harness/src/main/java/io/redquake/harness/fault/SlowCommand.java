package io.redquake.harness.fault;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.reports.text.Show;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.OptionalLong;

/** A command whose work grows with its data: once, or again and again for a length of time. */
record SlowCommand(Work work, long size, Duration length) implements Fault {

  private static final long NOTICEABLE_NANOS = 1_000_000;
  private static final int SLOWLOG_ENTRIES = 32;

  enum Work {
    KEYS,
    HGETALL,
    SMEMBERS,
    LRANGE,
    SORT,
    ZUNIONSTORE,
    DEL,
    SCRIPT,
    SLEEP
  }

  static Fault read(Settings settings) {
    Work work = settings.get("command", Type.choice(Work.class), Work.HGETALL);
    return switch (work) {
      case SCRIPT -> BusyScript.read(settings);
      case SLEEP -> DebugSleep.read(settings);
      default ->
          new SlowCommand(
              work,
              settings.get("size", Type.count(1, 20_000_000), 200_000L),
              work == Work.DEL ? Duration.ZERO : settings.get("for", Type.DURATION, Duration.ZERO));
    };
  }

  @Override
  public String description() {
    return work + " of " + Show.count(size) + " " + data().unit + Words.lasting(length);
  }

  @Override
  public boolean needsPrimary() {
    return true;
  }

  @Override
  public void prepare(Session session, String keys, int episodes) {
    data().ensureCopies(session, keys, size, work == Work.DEL ? episodes : 1);
    session.call(command(keys + "absent"));
  }

  @Override
  public void run(Episode episode) {
    String key = BigData.copyKey(episode.keys(), size, work == Work.DEL ? episode.repeat() : 0);
    try (Session session = episode.connect()) {
      data().ensure(session, key, size);
      Object[] command = command(key);
      episode.begin();
      long found = count(session.call(command));
      long roundTripNanos = episode.elapsedNanos();
      OptionalLong loggedNanos = loggedNanos(session, command[1].toString());
      // A server that frees in the background is not held by DEL, and that is a finding.
      episode.effect(
          found > 0 && (work == Work.DEL || loggedNanos.orElse(roundTripNanos) >= NOTICEABLE_NANOS),
          "%s returned %s after %s%s"
              .formatted(
                  work,
                  Show.count(found),
                  Words.millis(roundTripNanos),
                  loggedNanos.isPresent()
                      ? ", of which SLOWLOG shows the server held for "
                          + Words.millis(loggedNanos.getAsLong())
                      : ", and SLOWLOG does not list it"));
      long repeats = 0;
      for (; episode.hasTimeLeft(); repeats++) {
        session.call(command);
      }
      if (repeats > 0) {
        episode.note("it ran " + Show.count(repeats) + " more times");
      }
    }
  }

  private BigData data() {
    return switch (work) {
      case KEYS -> BigData.STRINGS;
      case SMEMBERS -> BigData.SET;
      case LRANGE, SORT -> BigData.LIST;
      case ZUNIONSTORE -> BigData.SORTED_SET;
      default -> BigData.HASH;
    };
  }

  private Object[] command(String key) {
    return switch (work) {
      case KEYS -> new Object[] {"KEYS", key.replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + ":*"};
      case LRANGE -> new Object[] {"LRANGE", key, 0, -1};
      case ZUNIONSTORE -> new Object[] {"ZUNIONSTORE", key + ":union", 1, key};
      default -> new Object[] {work.name(), key};
    };
  }

  private long count(ReplyReader reply) {
    return switch (work) {
      case DEL, ZUNIONSTORE -> reply.longOr(0);
      case HGETALL -> reply.elements() / 2;
      default -> reply.elements();
    };
  }

  /** The newest SLOWLOG entry whose first argument is {@code argument}. */
  private static OptionalLong loggedNanos(Session session, String argument) {
    ReplyReader log = session.attempt("SLOWLOG", "GET", SLOWLOG_ENTRIES);
    for (int entries = log.isError() ? 0 : log.elements(); entries > 0; entries--) {
      int fields = log.next().elements();
      long micros = log.next().next().next().longOr(0);
      int arguments = log.next().elements();
      for (int i = 0; i < arguments; i++) {
        if (log.next().text().equals(argument) && i == 1) {
          return OptionalLong.of(micros * 1_000);
        }
      }
      for (int field = 4; field < fields; field++) {
        log.next().skipElements();
      }
    }
    return OptionalLong.empty();
  }
}
