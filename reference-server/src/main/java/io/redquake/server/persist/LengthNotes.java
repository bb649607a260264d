package io.redquake.server.persist;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;

/**
 * A log that is cut off inside a value which itself holds RESP looks, byte for byte, like one whose
 * damaged length reaches over later commands. So the length of such a value is written twice: also
 * before its command, in an annotation, which Redis passes over.
 */
final class LengthNotes {
  private LengthNotes() {}

  static byte[] noteOf(long length) {
    return ("#LEN:" + length + "\r\n").getBytes(US_ASCII);
  }

  /** Copies whole commands to {@code target}. */
  static void copyWithNotes(byte[] resp, int offset, int length, RespWriter target) {
    int copied = offset;
    int commandStart = offset;
    ReplyReader reader = new ReplyReader().wrap(resp, offset, offset + length);
    while (reader.hasNext()) {
      if (reader.next().elements() > 0) {
        commandStart = reader.offset() - 1;
      } else if (mayHoldACommand(resp, reader.offset(), reader.length())) {
        target.raw(resp, copied, commandStart - copied).raw(noteOf(reader.length()));
        copied = commandStart;
      }
    }
    target.raw(resp, copied, offset + length - copied);
  }

  private static boolean mayHoldACommand(byte[] bytes, int offset, int length) {
    for (int at = offset + 2; at < offset + length - 1; at++) {
      if (bytes[at] == '*'
          && bytes[at - 1] == '\n'
          && bytes[at - 2] == '\r'
          && Character.isDigit(bytes[at + 1])) {
        return true;
      }
    }
    return false;
  }
}
