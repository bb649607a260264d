package io.redquake.server.persist;

import io.redquake.server.ServerSettings;
import io.redquake.server.config.Config;
import io.redquake.server.config.ConfigException;
import io.redquake.server.config.Setting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The settings of dump files and of the log, with Redis 7.2's defaults. */
final class PersistSettings {
  enum Fsync {
    EVERYSEC,
    ALWAYS,
    NO
  }

  /** Save when this much time has passed and this much has changed. */
  record SavePoint(long seconds, long changes) {}

  final Setting<List<SavePoint>> savePoints;
  final Setting<Boolean> stopWritesOnSaveError;
  final Setting<Boolean> compression;
  final Setting<Boolean> checksum;
  final Setting<Integer> keyDelayMicros;
  final Setting<Boolean> appendOnly;
  final Setting<Fsync> fsync;
  final Setting<Boolean> noFsyncOnRewrite;
  final Setting<Boolean> baseAsDump;
  final Setting<Boolean> loadTruncated;
  final Setting<Integer> rewritePercentage;
  final Setting<Long> rewriteMinBytes;

  private final ServerSettings server;
  private final Setting<String> dumpName;
  private final Setting<String> logName;
  private final Setting<String> logFolderName;

  PersistSettings(Config config, ServerSettings server) {
    this.server = server;
    savePoints =
        config
            .custom(
                "save",
                parseSavePoints("3600 1 300 100 60 10000"),
                PersistSettings::parseSavePoints,
                PersistSettings::format)
            .accumulating();
    stopWritesOnSaveError = config.bool("stop-writes-on-bgsave-error", true);
    compression = config.bool("rdbcompression", true);
    checksum = config.bool("rdbchecksum", true).immutable();
    keyDelayMicros = config.integer("rdb-key-save-delay", 0, 0, Integer.MAX_VALUE);
    dumpName = fileName(config, "dbfilename", "dump.rdb").protect();
    appendOnly = config.bool("appendonly", false);
    fsync = config.choice("appendfsync", Fsync.EVERYSEC);
    noFsyncOnRewrite = config.bool("no-appendfsync-on-rewrite", false);
    baseAsDump = config.bool("aof-use-rdb-preamble", true);
    loadTruncated = config.bool("aof-load-truncated", true);
    rewritePercentage = config.integer("auto-aof-rewrite-percentage", 100, 0, Integer.MAX_VALUE);
    rewriteMinBytes = config.memory("auto-aof-rewrite-min-size", 64L << 20, 0, Long.MAX_VALUE);
    logName = fileName(config, "appendfilename", "appendonly.aof").immutable();
    logFolderName = fileName(config, "appenddirname", "appendonlydir").immutable();
  }

  Path dumpFile() {
    return server.resolve(dumpName.get());
  }

  Path logFolder() {
    return server.resolve(logFolderName.get());
  }

  /** The one file that was the whole log before Redis 7. Its name starts those of the parts. */
  Path singleLogFile() {
    return server.resolve(logName.get());
  }

  private static Setting<String> fileName(Config config, String setting, String initial) {
    Function<String, String> checked =
        name -> {
          if (!Manifest.isPlainName(name)) {
            throw new ConfigException(setting + " can't be a path, just a filename");
          }
          return name;
        };
    return config.custom(setting, initial, checked, Function.identity());
  }

  private static List<SavePoint> parseSavePoints(String text) {
    // Possessive, since a repeated group that can backtrack takes stack for each pair.
    if (!text.matches("\\s*+(?:[1-9]\\d{0,14}\\s++\\d{1,18}(?:\\s++|$))*+")) {
      throw new ConfigException("Invalid save parameters");
    }
    String[] numbers = text.strip().split("\\s+", -1);
    List<SavePoint> points = new ArrayList<>();
    for (int i = 0; i + 1 < numbers.length; i += 2) {
      points.add(new SavePoint(Long.parseLong(numbers[i]), Long.parseLong(numbers[i + 1])));
    }
    return points;
  }

  private static String format(List<SavePoint> points) {
    return points.stream()
        .map(point -> point.seconds() + " " + point.changes())
        .collect(Collectors.joining(" "));
  }
}
