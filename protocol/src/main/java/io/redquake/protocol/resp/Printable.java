package io.redquake.protocol.resp;

import java.util.HexFormat;

/** Shows any bytes unambiguously, as {@code redis-cli} does and reads back. */
public final class Printable {
  private Printable() {}

  public static String quote(byte[] bytes) {
    return quote(bytes, 0, bytes.length);
  }

  public static String quote(byte[] bytes, int offset, int length) {
    StringBuilder text = new StringBuilder(length + 2).append('"');
    for (int i = offset; i < offset + length; i++) {
      byte b = bytes[i];
      switch (b) {
        case '\\', '"' -> text.append('\\').append((char) b);
        case '\n' -> text.append("\\n");
        case '\r' -> text.append("\\r");
        case '\t' -> text.append("\\t");
        case 7 -> text.append("\\a");
        case '\b' -> text.append("\\b");
        default -> {
          if (b >= ' ' && b < 127) {
            text.append((char) b);
          } else {
            HexFormat.of().toHexDigits(text.append("\\x"), b);
          }
        }
      }
    }
    return text.append('"').toString();
  }

  /**
   * As {@link #quote}, but of the first {@code limit} bytes only, with a mark if there are more.
   */
  public static String excerpt(byte[] bytes, int offset, int length, int limit) {
    return quote(bytes, offset, Math.min(length, limit)) + (length > limit ? "..." : "");
  }
}
