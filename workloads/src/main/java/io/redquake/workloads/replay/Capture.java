package io.redquake.workloads.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.resp.QuotedWords;
import io.redquake.workloads.settings.UsageException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads what {@code redis-cli MONITOR} printed. */
public final class Capture {
  /** An IPv6 address has brackets of its own, and a socket's path may have blanks. */
  private static final Pattern HEAD =
      Pattern.compile("\\s*\\+?([0-9]{1,12})\\.([0-9]{6}) \\[([0-9]{1,9}) (.{1,300}?)\\] (?=\")");

  /** What the program and the terminal add around the commands. */
  private static final Pattern NOISE =
      Pattern.compile("\\s*(\\+?OK|\\^C.*|Error: .*|Warning: .*|#.*)?\\s*", Pattern.DOTALL);

  private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";
  private static final int PEEKED_CHARACTERS = 100;

  private Capture() {}

  /**
   * Hands on the first {@code mostCommands} commands, and returns whether the last line was cut
   * off, as it is when the capture is stopped in the middle of one. Any other line that cannot be
   * read is a {@link UsageException}, which does not quote it: it may hold a secret.
   */
  public static boolean read(Path file, long mostCommands, Consumer<Logged> commands) {
    if (!Files.isRegularFile(file)) {
      throw new UsageException(
          file + (Files.exists(file) ? ": not a regular file" : ": no such file"));
    }
    try (BufferedReader lines = Files.newBufferedReader(file, ISO_8859_1)) {
      requireText(file, lines);
      long unreadableLine = 0;
      long count = 0;
      String line = lines.readLine();
      for (long number = 1;
          line != null && count < mostCommands;
          number++, line = lines.readLine()) {
        String text =
            line.startsWith(BYTE_ORDER_MARK) ? line.substring(BYTE_ORDER_MARK.length()) : line;
        Logged command = parse(text);
        if (command == null && NOISE.matcher(text).matches()) {
          continue;
        }
        if (unreadableLine > 0 || (command == null && count == 0)) {
          throw new UsageException(
              "%s:%d: not a line of MONITOR, which looks like 1700000000.000001 [0 127.0.0.1:50000] \"GET\" \"key\""
                  .formatted(file, unreadableLine > 0 ? unreadableLine : number));
        }
        if (command == null) {
          unreadableLine = number;
        } else {
          count++;
          commands.accept(command);
        }
      }
      return unreadableLine > 0;
    } catch (IOException e) {
      throw new UsageException(file + ": cannot be read (" + e.getClass().getSimpleName() + ")");
    }
  }

  static @Nullable Logged parse(String line) {
    Matcher head = HEAD.matcher(line);
    List<String> words =
        head.lookingAt() && line.stripTrailing().endsWith("\"")
            ? QuotedWords.split(line.substring(head.end()))
            : null;
    if (words == null) {
      return null;
    }
    long micros = Long.parseLong(head.group(1)) * 1_000_000 + Long.parseLong(head.group(2));
    return new Logged(micros, Integer.parseInt(head.group(3)), head.group(4), words);
  }

  private static void requireText(Path file, BufferedReader lines) throws IOException {
    lines.mark(PEEKED_CHARACTERS);
    for (int i = 0; i < PEEKED_CHARACTERS; i++) {
      if (lines.read() == 0) {
        throw new UsageException(
            file
                + ": a capture is plain text, and this is compressed, binary or UTF-16; save it as UTF-8");
      }
    }
    lines.reset();
  }
}
