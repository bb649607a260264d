package io.redquake.harness.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The end of another program's output, fit for a message. */
public final class LogTail {
  /** Of the log of a server that failed. */
  static final int LINES = 15;

  private static final int MAX_BYTES = 64 * 1024;

  private LogTail() {}

  public static String of(Path log, int lines) {
    try (InputStream input = Files.newInputStream(log)) {
      input.skipNBytes(Math.max(0, Files.size(log) - MAX_BYTES));
      return ofText(new String(input.readNBytes(MAX_BYTES), UTF_8), lines);
    } catch (IOException _) {
      return "";
    }
  }

  static String ofText(String text, int lines) {
    List<String> all =
        text.lines()
            .filter(line -> !line.isBlank())
            .map(line -> line.replaceAll("\\p{Cntrl}", " "))
            .toList();
    return String.join("\n", all.subList(Math.max(0, all.size() - lines), all.size()));
  }
}
