package io.redquake.server.dispatch;

import io.redquake.server.base.Slice;
import io.redquake.server.config.Config;
import io.redquake.server.config.Setting;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The latest commands that ran for longer than {@code slowlog-log-slower-than}. */
public final class SlowLog {
  /** Long commands and words are cut short. */
  public record Item(
      long id, long unixSeconds, long micros, List<String> words, String address, String name) {}

  private static final int MAX_WORDS = 32;
  private static final int MAX_WORD_BYTES = 128;

  private final Setting<Long> thresholdMicros;
  private final Setting<Long> maxLength;
  private final Deque<Item> items = new ArrayDeque<>();
  private long nextId;

  SlowLog(Config config) {
    thresholdMicros = config.number("slowlog-log-slower-than", 10_000, -1, Long.MAX_VALUE);
    maxLength = config.number("slowlog-max-len", 128, 0, Long.MAX_VALUE);
  }

  /** Newest first. */
  public Deque<Item> items() {
    return items;
  }

  /** Nothing shorter is logged. */
  long thresholdMicros() {
    return thresholdMicros.get() < 0 ? Long.MAX_VALUE : thresholdMicros.get();
  }

  void add(Call call, Client origin, long micros) {
    List<String> words = new ArrayList<>();
    int shown = call.count() > MAX_WORDS ? MAX_WORDS - 1 : call.count();
    for (int i = 0; i < shown; i++) {
      words.add(call.isRedacted(i) ? "(redacted)" : shorten(call.arg(i)));
    }
    if (shown < call.count()) {
      words.add("... (" + (call.count() - shown) + " more arguments)");
    }
    Link link = origin.link();
    String address = link == null ? "" : link.remoteAddress();
    long now = System.currentTimeMillis() / 1_000;
    items.addFirst(new Item(nextId++, now, micros, words, address, origin.labels().name));
    while (items.size() > maxLength.get()) {
      items.removeLast();
    }
  }

  private static String shorten(Slice word) {
    int more = word.length() - MAX_WORD_BYTES;
    return more <= 0
        ? word.toString()
        : Slice.of(word.bytes(), word.offset(), MAX_WORD_BYTES) + "... (" + more + " more bytes)";
  }
}
