package io.redquake.server.base;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The server's log, in the line format of Redis. Any thread may write to it. */
public final class Log {
  /** The values of {@code loglevel}. */
  public enum Level {
    DEBUG,
    VERBOSE,
    NOTICE,
    WARNING,
    NOTHING
  }

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("dd MM yyyy HH:mm:ss.SSS", Locale.ROOT);

  private final Supplier<Level> threshold;
  private final Consumer<String> lines;

  public Log(Supplier<Level> threshold, Consumer<String> lines) {
    this.threshold = threshold;
    this.lines = lines;
  }

  public void notice(String message) {
    write(Level.NOTICE, message);
  }

  public void warning(String message) {
    write(Level.WARNING, message);
  }

  /** A fault of the server's own, with its stack trace. */
  public void failure(String message, Throwable cause) {
    StringWriter trace = new StringWriter();
    cause.printStackTrace(new PrintWriter(trace));
    warning(message + ": " + trace);
  }

  public void write(Level level, String message) {
    if (level.compareTo(threshold.get()) >= 0) {
      String mark =
          switch (level) {
            case DEBUG -> " . ";
            case VERBOSE -> " - ";
            case NOTICE -> " * ";
            case WARNING, NOTHING -> " # ";
          };
      String time = TIME.format(LocalDateTime.now(ZoneId.systemDefault()));
      lines.accept(ProcessHandle.current().pid() + ":M " + time + mark + message);
    }
  }
}
