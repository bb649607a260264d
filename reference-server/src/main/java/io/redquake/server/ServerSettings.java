package io.redquake.server;

import io.redquake.server.base.Log;
import io.redquake.server.config.Config;
import io.redquake.server.config.ConfigException;
import io.redquake.server.config.ConfigLoader;
import io.redquake.server.config.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** The settings that belong to no one feature. */
public final class ServerSettings {
  final Setting<Log.Level> logLevel;
  private final Setting<String> logFile;
  private final Setting<Path> directory;
  private final Setting<Integer> hz;
  private final Setting<String> pidFile;
  private @Nullable Path writtenPidFile;

  ServerSettings(Config config) {
    logLevel = config.choice("loglevel", Log.Level.NOTICE);
    logFile = config.text("logfile", "").immutable();
    pidFile = config.text("pidfile", "").immutable();
    hz = config.integer("hz", 10, 0, Integer.MAX_VALUE);
    directory =
        config
            .custom(
                "dir",
                Path.of("").toAbsolutePath(),
                this::parseDirectory,
                path -> ConfigLoader.asBytes(path.toString()))
            .protect();
  }

  /** The setting {@code dir}. A JVM cannot change its working directory: resolve against this. */
  public Path directory() {
    return directory.get();
  }

  /** How often cron runs in a second. */
  public int hz() {
    return Math.clamp(hz.get(), 1, 500);
  }

  private Path parseDirectory(String text) {
    try {
      Path path = directory().resolve(ConfigLoader.toPath(text)).toRealPath();
      if (!Files.isDirectory(path)) {
        throw new ConfigException("Not a directory");
      }
      return path;
    } catch (IOException | InvalidPathException e) {
      throw new ConfigException("No such file or directory", e);
    }
  }

  void writeLogLine(String line) {
    if (logFile.get().isEmpty()) {
      System.out.println(line);
      return;
    }
    try {
      Files.writeString(
          directory().resolve(ConfigLoader.toPath(logFile.get())),
          line + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      System.err.println(line + " (not written to the log file: " + e + ")");
    }
  }

  /** As in Redis, the server runs on without the file. */
  void writePidFile(Log log) {
    if (!pidFile.get().isEmpty()) {
      try {
        writtenPidFile =
            Files.writeString(
                directory().resolve(ConfigLoader.toPath(pidFile.get())),
                ProcessHandle.current().pid() + "\n");
      } catch (IOException e) {
        log.warning("Could not write the pidfile: " + e);
      }
    }
  }

  void removePidFile() {
    if (writtenPidFile != null) {
      writtenPidFile.toFile().delete();
    }
  }
}
