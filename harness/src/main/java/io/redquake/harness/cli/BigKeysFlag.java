package io.redquake.harness.cli;

import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The options of {@code bigkeys}. They are a table and not annotations so that a plain command line
 * needs no picocli, which takes as long to start as a million keys take to read from a dump.
 */
enum BigKeysFlag {
  TARGET("TARGET", null, "A server, such as redis://HOST:PORT. It is only read"),
  RDB("FILE", null, "A dump of Redis 5 to 8 or Valkey 7 to 9"),
  CAPTURE("FILE", null, "Count hot keys in what redis-cli MONITOR printed. Needs --target"),
  JSON("FILE", null, "Also write JSON"),
  CSV("FILE", null, "Also write CSV"),
  HTML("FILE", null, "Also write a page"),
  FAIL_ON("big|severe", "never", "Exit 1 if there is such a key"),
  STRING_BYTES("SIZE", "10KB", "A longer string is big"),
  SEVERE_STRING_BYTES("SIZE", "1MB", "A longer string is severe"),
  ELEMENTS("N", "5000", "A collection with more is big"),
  COLLECTION_BYTES("SIZE", "10MB", "A larger collection is big"),
  DB("N", null, "One database (default: the URI's, or else all)"),
  RATE("N", null, "The most keys a second (default: no limit)"),
  SAMPLES("N", "5000", "The most elements that the server reads to size a key"),
  HOT("N", "10", "How many hot keys to list"),
  PREFIX_DEPTH("N", "1", "Total by the name up to its N-th colon"),
  ROWS("N", "200", "The most rows of a printed table"),
  LIMIT("N", "100k", "The most big keys to keep, the largest first"),
  TIMEOUT("TIME", "30s", "For each reply");

  final String option = "--" + name().toLowerCase(Locale.ROOT).replace('_', '-');
  final String label;
  final @Nullable String fallback;
  private final String purpose;

  BigKeysFlag(String label, @Nullable String fallback, String purpose) {
    this.label = label;
    this.fallback = fallback;
    this.purpose = purpose;
  }

  String description() {
    return purpose + (fallback == null ? "." : " (default: " + fallback + ").");
  }

  /**
   * Empty unless the line is {@code bigkeys} and then only these options, each before its value.
   */
  static Optional<Map<BigKeysFlag, String>> ofPlainLine(List<String> words) {
    if (words.size() % 2 == 0 || !words.getFirst().equals(BigKeysCommand.NAME)) {
      return Optional.empty();
    }
    Map<BigKeysFlag, String> given = new EnumMap<>(BigKeysFlag.class);
    for (int place = 1; place < words.size(); place += 2) {
      for (BigKeysFlag flag : values()) {
        if (flag.option.equals(words.get(place)) && !words.get(place + 1).startsWith("-")) {
          given.put(flag, words.get(place + 1));
        }
      }
    }
    return given.size() == words.size() / 2 ? Optional.of(given) : Optional.empty();
  }
}
