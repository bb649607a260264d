package io.redquake.server.net;

import io.redquake.server.config.Config;
import io.redquake.server.config.ConfigException;
import java.util.Locale;

/** The value of {@code client-output-buffer-limit}. */
record OutputLimits(Limit normal, Limit replica, Limit pubsub) {
  /** Zero is no limit. */
  record Limit(long hardBytes, long softBytes, long softSeconds) {
    String text() {
      return hardBytes + " " + softBytes + " " + softSeconds;
    }
  }

  static final OutputLimits DEFAULT =
      new OutputLimits(
          new Limit(0, 0, 0), new Limit(256 << 20, 64 << 20, 60), new Limit(32 << 20, 8 << 20, 60));

  /** Classes that {@code changes} does not name keep their limits. */
  OutputLimits with(String changes) {
    String[] words = changes.strip().split("\\s+", -1);
    if (words.length % 4 != 0) {
      throw new ConfigException("Wrong number of arguments in buffer limit configuration.");
    }
    OutputLimits limits = this;
    for (int i = 0; i < words.length; i += 4) {
      limits =
          switch (words[i].toLowerCase(Locale.ROOT)) {
            case "normal" -> new OutputLimits(parse(words, i), limits.replica, limits.pubsub);
            case "replica", "slave" ->
                new OutputLimits(limits.normal, parse(words, i), limits.pubsub);
            case "pubsub" -> new OutputLimits(limits.normal, limits.replica, parse(words, i));
            default ->
                throw new ConfigException(
                    "Invalid client class specified in buffer limit configuration.");
          };
    }
    return limits;
  }

  private static Limit parse(String[] words, int at) {
    try {
      return new Limit(
          Config.parseMemory(words[at + 1]),
          Config.parseMemory(words[at + 2]),
          Integer.toUnsignedLong(Integer.parseUnsignedInt(words[at + 3])));
    } catch (ConfigException | NumberFormatException e) {
      throw new ConfigException(
          "Error in hard, soft or soft_seconds setting in buffer limit configuration.", e);
    }
  }

  String text() {
    return "normal " + normal.text() + " slave " + replica.text() + " pubsub " + pubsub.text();
  }
}
