package io.redquake.protocol.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.resp.Printable;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyType;
import io.redquake.protocol.resp.RespException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A whole reply as a value.
 *
 * @param text the content, a character for each byte; for a null, its type byte
 */
public record Reply(ReplyType type, String text, List<Reply> elements) {
  private static final int MAX_DEPTH = 200;

  public Reply {
    elements = List.copyOf(elements);
  }

  /**
   * Reads the value that {@code reader} stands on, with all its elements.
   *
   * @throws RespException if it is nested deeper than any reply to a generated command
   */
  public static Reply read(ReplyReader reader) {
    return read(reader, 0);
  }

  private static Reply read(ReplyReader reader, int depth) {
    if (depth > MAX_DEPTH) {
      throw new RespException("the reply is nested more than " + MAX_DEPTH + " deep");
    }
    ReplyType type = reader.type();
    String text =
        reader.isNull()
            ? String.valueOf((char) reader.buffer()[reader.offset() - 1])
            : new String(reader.copyContent(), ISO_8859_1);
    List<Reply> elements = new ArrayList<>();
    for (int left = reader.elements(); left > 0; left--) {
      elements.add(read(reader.next(), depth + 1));
    }
    return new Reply(type, text, elements);
  }

  @Override
  public String toString() {
    String kind = type.name().toLowerCase(Locale.ROOT);
    return switch (type) {
      case BULK -> Printable.quote(text.getBytes(ISO_8859_1));
      case NULL -> text.equals("*") ? "(null array)" : "(null)";
      case ARRAY -> elements.toString();
      case SET, MAP, PUSH -> kind + elements;
      case INTEGER, DOUBLE, BOOLEAN, BIG_NUMBER -> "(" + kind + ") " + text;
      case STATUS, ERROR, VERBATIM ->
          "(" + kind + ") " + Printable.quote(text.getBytes(ISO_8859_1));
    };
  }
}
