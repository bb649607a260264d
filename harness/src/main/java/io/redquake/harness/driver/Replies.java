package io.redquake.harness.driver;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.RespWriter;
import java.nio.ByteBuffer;
import java.util.Set;

/** Writes as RESP again the values that a client library has decoded. */
final class Replies {
  private static final Set<String> STATUSES = Set.of("OK", "QUEUED", "PONG");
  private static final int LONGEST_STATUS = 6;

  private Replies() {}

  /**
   * Both libraries give bytes for a status and for a value alike, so the command must tell them
   * apart.
   *
   * @param outermost whether it is the whole reply
   */
  static void string(RespWriter out, ByteBuffer bytes, Request request, boolean outermost) {
    int length = bytes.remaining();
    if (length <= LONGEST_STATUS) {
      String text = US_ASCII.decode(bytes.duplicate()).toString();
      boolean mayBeStatus =
          outermost
              ? text.equals("QUEUED") || !request.name().contains("get")
              : request.name().equals("exec");
      if (mayBeStatus && STATUSES.contains(text)) {
        line(out, '+', text);
        return;
      }
    }
    int start = out.reserveBulk(length);
    bytes.get(out.buffer(), start, length);
  }

  static void line(RespWriter out, char type, String text) {
    out.raw((type + text.replace('\r', ' ').replace('\n', ' ') + "\r\n").getBytes(UTF_8));
  }

  static void nothing(RespWriter out) {
    line(out, '_', "");
  }

  static void truth(RespWriter out, boolean value) {
    line(out, '#', value ? "t" : "f");
  }

  /** A whole number without a fraction, as Redis spells it. */
  static void real(RespWriter out, double value) {
    line(
        out,
        ',',
        value == (long) value
            ? Long.toString((long) value)
            : Double.toString(value).replace("Infinity", "inf").replace("NaN", "nan"));
  }
}
