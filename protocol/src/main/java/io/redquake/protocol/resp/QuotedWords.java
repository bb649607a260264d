package io.redquake.protocol.resp;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits an inline command or a line of redis.conf into words, with Redis's quoting. */
public final class QuotedWords {
  private QuotedWords() {}

  /** Returns null if a quote is not closed, or is closed in the middle of a word. */
  public static @Nullable List<String> split(String line) {
    List<String> words = new ArrayList<>();
    int at = 0;
    while (at < line.length()) {
      if (isBlank(line.charAt(at))) {
        at++;
        continue;
      }
      StringBuilder word = new StringBuilder();
      while (at < line.length() && !isBlank(line.charAt(at))) {
        char next = line.charAt(at++);
        if (next != '"' && next != '\'') {
          word.append(next);
          continue;
        }
        at = readQuoted(line, at, next, word);
        if (at < 0 || (at < line.length() && !isBlank(line.charAt(at)))) {
          return null;
        }
      }
      words.add(word.toString());
    }
    return words;
  }

  /** Returns the position after the closing quote, or -1. */
  private static int readQuoted(String line, int start, char quote, StringBuilder word) {
    int at = start;
    while (at < line.length()) {
      char next = line.charAt(at++);
      if (next == quote) {
        return at;
      }
      if (next != '\\' || at == line.length() || (quote == '\'' && line.charAt(at) != quote)) {
        word.append(next);
      } else if (isHexEscape(line, at)) {
        word.append((char) HexFormat.fromHexDigits(line, at + 1, at + 3));
        at += 3;
      } else {
        char escaped = line.charAt(at++);
        int known = "nrtba".indexOf(escaped);
        word.append(known < 0 ? escaped : "\n\r\t\b\007".charAt(known));
      }
    }
    return -1;
  }

  private static boolean isHexEscape(String line, int at) {
    return at + 2 < line.length()
        && line.charAt(at) == 'x'
        && HexFormat.isHexDigit(line.charAt(at + 1))
        && HexFormat.isHexDigit(line.charAt(at + 2));
  }

  private static boolean isBlank(char character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
  }
}
