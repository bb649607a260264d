package io.redquake.harness.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.RespWriter;

/** Writes the one-line values that a client library has already decoded. */
final class Replies {
  private Replies() {}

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
