package io.redquake.server.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.resp.QuotedWords;
import io.redquake.server.base.CommandException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A first line such as {@code #!lua name=cart}.
 *
 * @param end where the line ends, which is where Lua starts so that line numbers stay true
 */
record Shebang(String engine, List<String> options, int end) {
  /** Null if there is none. The errors are for a line without an end, and for bad quoting. */
  static @Nullable Shebang of(byte[] source, String unended, String misquoted) {
    if (source.length < 2 || source[0] != '#' || source[1] != '!') {
      return null;
    }
    int end = 0;
    while (source[end] != '\n') {
      if (++end == source.length) {
        throw new CommandException(unended);
      }
    }
    List<String> words = QuotedWords.split(new String(source, 0, end, ISO_8859_1));
    if (words == null) {
      throw new CommandException(misquoted);
    }
    return new Shebang(words.getFirst().substring(2), words.subList(1, words.size()), end);
  }
}
