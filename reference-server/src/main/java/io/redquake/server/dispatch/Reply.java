package io.redquake.server.dispatch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.resp.Decimals;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.base.Slice;
import io.redquake.server.number.Doubles;
import org.jspecify.annotations.Nullable;

/** A client's output, in the protocol that it speaks. Text is written one byte a character. */
public final class Reply {
  private static final byte[] OK = "+OK\r\n".getBytes(ISO_8859_1);
  static final byte[] LINE_END = "\r\n".getBytes(ISO_8859_1);
  private static final byte[] NULL = "_\r\n".getBytes(ISO_8859_1);
  private static final byte[] NULL_BULK = "$-1\r\n".getBytes(ISO_8859_1);
  private static final byte[] NULL_ARRAY = "*-1\r\n".getBytes(ISO_8859_1);

  private final RespWriter out = new RespWriter();
  private final byte[] digits = new byte[Doubles.MAX_LENGTH];
  private final Stats stats;
  private boolean resp3;

  Reply(Stats stats) {
    this.stats = stats;
  }

  /** The RESP written so far. */
  public RespWriter writer() {
    return out;
  }

  public boolean isResp3() {
    return resp3;
  }

  public void setResp3(boolean resp3) {
    this.resp3 = resp3;
  }

  public void ok() {
    out.raw(OK);
  }

  public void status(String text) {
    line('+', text);
  }

  /** {@code text} begins with the error's code. It counts in the error statistics. */
  public void error(String text) {
    stats.countError(text);
    countedError(text);
  }

  /** An error that the statistics have already. */
  public void countedError(String text) {
    line('-', text);
  }

  public void integer(long value) {
    out.integer(value);
  }

  /** The integer 1 or 0, in both protocols. */
  public void integer(boolean value) {
    out.integer(value ? 1 : 0);
  }

  /** A boolean in RESP3, 1 or 0 in RESP2. */
  public void bool(boolean value) {
    if (resp3) {
      line('#', value ? "t" : "f");
    } else {
      integer(value);
    }
  }

  public void bulk(byte[] bytes, int offset, int length) {
    out.bulk(bytes, offset, length);
  }

  public void bulk(byte[] bytes) {
    out.bulk(bytes);
  }

  public void bulk(Slice slice) {
    out.bulk(slice.bytes(), slice.offset(), slice.length());
  }

  public void bulk(String text) {
    out.bulk(text.getBytes(ISO_8859_1));
  }

  public void bulk(long number) {
    out.bulk(number);
  }

  public void bulkOrNull(byte @Nullable [] bytes) {
    if (bytes == null) {
      nullBulk();
    } else {
      out.bulk(bytes);
    }
  }

  /** A double in RESP3, its digits as a bulk string in RESP2. */
  public void number(double value) {
    int length = Doubles.write(value, digits, 0);
    if (resp3) {
      marker(',').raw(digits, 0, length).raw(LINE_END);
    } else {
      out.bulk(digits, 0, length);
    }
  }

  /** Text for a person: a verbatim string in RESP3. */
  public void verbatim(String text) {
    verbatim("txt", text);
  }

  /** {@code format} has three characters. */
  public void verbatim(String format, String text) {
    if (resp3) {
      out.header('=', text.length() + 4L)
          .raw((format + ":" + text).getBytes(ISO_8859_1))
          .raw(LINE_END);
    } else {
      bulk(text);
    }
  }

  public void bigNumber(String digits) {
    if (resp3) {
      line('(', digits);
    } else {
      bulk(oneLine(digits));
    }
  }

  /** One pair of a map. */
  public void field(String name, String value) {
    bulk(name);
    bulk(value);
  }

  public void field(String name, long value) {
    bulk(name);
    integer(value);
  }

  public void nullBulk() {
    out.raw(resp3 ? NULL : NULL_BULK);
  }

  public void nullArray() {
    out.raw(resp3 ? NULL : NULL_ARRAY);
  }

  public void array(long elements) {
    out.array(elements);
  }

  public void map(long pairs) {
    out.header(resp3 ? '%' : '*', resp3 ? pairs : 2 * pairs);
  }

  public void set(long elements) {
    out.header(resp3 ? '~' : '*', elements);
  }

  public void push(long elements) {
    out.header(resp3 ? '>' : '*', elements);
  }

  /** Marks where an aggregate starts whose size is not known yet, for one of the end methods. */
  public int begin() {
    return out.size();
  }

  public void endArray(int mark, long elements) {
    insertHeader(mark, '*', elements);
  }

  public void endMap(int mark, long pairs) {
    insertHeader(mark, resp3 ? '%' : '*', resp3 ? pairs : 2 * pairs);
  }

  public void endSet(int mark, long elements) {
    insertHeader(mark, resp3 ? '~' : '*', elements);
  }

  private void insertHeader(int mark, char type, long number) {
    int length = Decimals.length(number) + 3;
    int end = out.reserve(length);
    byte[] buffer = out.buffer();
    System.arraycopy(buffer, mark, buffer, mark + length, end - mark);
    buffer[mark] = (byte) type;
    System.arraycopy(LINE_END, 0, buffer, Decimals.write(number, buffer, mark + 1), 2);
  }

  private void line(char type, String text) {
    marker(type).raw(oneLine(text).getBytes(ISO_8859_1)).raw(LINE_END);
  }

  private static String oneLine(String text) {
    return text.replace('\r', ' ').replace('\n', ' ');
  }

  private RespWriter marker(char type) {
    int at = out.reserve(1);
    out.buffer()[at] = (byte) type;
    return out;
  }
}
