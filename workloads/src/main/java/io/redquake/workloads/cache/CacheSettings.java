package io.redquake.workloads.cache;

import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.Range;
import io.redquake.workloads.kit.Tolerance;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of {@code cache}.
 *
 * @param ttlMillis null if keys do not expire
 */
record CacheSettings(
    KeyChoice keys,
    Range valueSize,
    double compressibility,
    double readRatio,
    double multiKeyRatio,
    int keysPerCommand,
    @Nullable Range ttlMillis,
    Tolerance tolerance,
    boolean preload) {

  static CacheSettings read(Settings settings) {
    int keys = settings.get("keys", Type.integer(1, KeyTemplate.MAX_KEYS), 100_000);
    return new CacheSettings(
        KeyChoice.read(settings, keys, KeyChoice.Distribution.UNIFORM),
        settings.get("value-size", Range.of(Type.bytes(1, 100L << 20)), Range.exactly(32)),
        settings.get("compressibility", Type.SHARE, 0.0),
        settings.get("read-ratio", Type.SHARE, 10.0 / 11),
        settings.get("multi-key-ratio", Type.SHARE, 0.0),
        settings.get("keys-per-command", Type.integer(1, KeyTemplate.KEYS_PER_TAG), 10),
        readTtl(settings),
        Tolerance.read(settings),
        settings.get("preload", Type.FLAG, true));
  }

  private static @Nullable Range readTtl(Settings settings) {
    Optional<Long> ttl = settings.find("ttl", Tolerance.TTL_MILLIS);
    double jitter = settings.get("ttl-jitter", Type.SHARE, 0.1);
    return ttl.map(millis ->
            new Range(
                Math.max(1, Math.round(millis * (1 - jitter))), Math.round(millis * (1 + jitter))))
        .orElse(null);
  }
}
