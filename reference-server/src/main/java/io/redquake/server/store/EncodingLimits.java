package io.redquake.server.store;

import io.redquake.server.config.Config;
import io.redquake.server.config.Setting;

/** The settings that say how far a collection may grow in its compact encoding. */
public final class EncodingLimits {
  final Setting<Long> hashMaxListpackEntries;
  final Setting<Long> hashMaxListpackValue;
  final Setting<Long> setMaxIntsetEntries;
  final Setting<Long> setMaxListpackEntries;
  final Setting<Long> setMaxListpackValue;
  final Setting<Long> zsetMaxListpackEntries;
  final Setting<Long> zsetMaxListpackValue;

  /** Elements in a list's chunk or, from -1 to -5, a size of 4 to 64 KB. */
  final Setting<Integer> listMaxListpackSize;

  public EncodingLimits(Config config) {
    long max = Long.MAX_VALUE;
    hashMaxListpackEntries = withOldName(config.number("hash-max-listpack-entries", 512, 0, max));
    hashMaxListpackValue = withOldName(config.memory("hash-max-listpack-value", 64, 0, max));
    setMaxIntsetEntries = config.number("set-max-intset-entries", 512, 0, max);
    setMaxListpackEntries = config.number("set-max-listpack-entries", 128, 0, max);
    setMaxListpackValue = config.number("set-max-listpack-value", 64, 0, max);
    zsetMaxListpackEntries = withOldName(config.number("zset-max-listpack-entries", 128, 0, max));
    zsetMaxListpackValue = withOldName(config.memory("zset-max-listpack-value", 64, 0, max));
    listMaxListpackSize =
        withOldName(
            config.integer("list-max-listpack-size", -2, Integer.MIN_VALUE, Integer.MAX_VALUE));
    // Accepted so that a redis.conf loads. Lists are never compressed.
    config.integer("list-compress-depth", 0, 0, Integer.MAX_VALUE);
  }

  private static <T> Setting<T> withOldName(Setting<T> setting) {
    return setting.alias(setting.name().replace("listpack", "ziplist"));
  }
}
