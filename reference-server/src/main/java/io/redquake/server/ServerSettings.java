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

/** The settings that belong to no one feature. */
public final class ServerSettings {
  final Setting<Log.Level> logLevel;
  private final Setting<String> logFile;
  private final Setting<Path> directory;
  private final Setting<Integer> hz;

  ServerSettings(Config config) {
    logLevel = config.choice("loglevel", Log.Level.NOTICE);
    logFile = config.text("logfile", "").immutable();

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

  /** The file that a setting names. */
  public Path resolve(String setting) {
    return directory().resolve(ConfigLoader.toPath(setting));
  }

  private Path parseDirectory(String text) {
    try {
      Path path = resolve(text).toRealPath();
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
          resolve(logFile.get()),
          line + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      System.err.println(line + " (not written to the log file: " + e + ")");
    }
  }
}
