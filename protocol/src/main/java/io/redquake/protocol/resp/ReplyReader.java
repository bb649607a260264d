package io.redquake.protocol.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A reusable cursor over one whole reply, as {@link ReplyFramer} found it. It stands on one value;
 * {@link #next()} goes on depth first, so the value after an aggregate is its first element. It
 * allocates nothing unless a method returns a new object.
 */
public final class ReplyReader {
  private static final int VERBATIM_FORMAT_BYTES = "txt:".length();
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle PAIR =
      MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);

  // Little-endian, so the first byte is the rightmost: "\r\n", "+OK\r\n" and "$00\r\n".
  private static final short CRLF = 0x0A0D;
  private static final long OK = 0x0A0D_4B4F_2BL;
  private static final long TWO_DIGIT_BULK = 0x0A0D_3030_24L;
  private static final long TWO_DIGITS_MASK = 0xFFFF_F0F0_FFL;
  private static final long FIVE_BYTES = 0xFFFF_FFFF_FFL;

  private byte[] bytes = {};
  private int start;
  private int end;
  private int nextValue;
  private ReplyType type = ReplyType.NULL;
  private int offset;
  private int length;
  private int elements;

  /** Stands on the outermost value of the reply in {@code bytes[start, end)}. */
  public ReplyReader wrap(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.start = start;
    this.end = end;
    return rewind();
  }

  /**
   * Frames and reads in one step the commonest replies: a whole string of 10 to 99 bytes, and OK.
   * Returns the offset after the reply, or 0 if it is any other.
   */
  int wrapIfShort(byte[] source, int from, int limit) {
    if (limit - from < Long.BYTES) {
      return 0;
    }
    long word = (long) WORD.get(source, from);
    int after;
    if ((word & TWO_DIGITS_MASK) == TWO_DIGIT_BULK) {
      int tens = (int) word >>> 8 & 15;
      int ones = (int) word >>> 16 & 15;
      int size = 10 * tens + ones;
      after = from + size + 7;
      if (tens == 0
          || tens > 9
          || ones > 9
          || after > limit
          || (short) PAIR.get(source, after - 2) != CRLF) {
        return 0;
      }
      type = ReplyType.BULK;
      offset = from + 5;
      length = size;
    } else if ((word & FIVE_BYTES) == OK) {
      after = from + 5;
      type = ReplyType.STATUS;
      offset = from + 1;
      length = 2;
    } else {
      return 0;
    }
    bytes = source;
    start = from;
    end = after;
    nextValue = after;
    elements = 0;
    return after;
  }

  public ReplyReader rewind() {
    nextValue = start;
    return next();
  }

  public boolean hasNext() {
    return nextValue < end;
  }

  /**
   * Moves to the next value.
   *
   * @throws RespException if the reply has no more
   */
  public ReplyReader next() {
    while (readValue() == '|') {
      skipElements();
    }
    return this;
  }

  /** Passes over all that the current aggregate holds, so that {@link #next()} is its sibling. */
  public ReplyReader skipElements() {
    for (long left = elements; left > 0; left += elements) {
      if (readValue() != '|') {
        left--;
      }
    }
    return this;
  }

  public ReplyType type() {
    return type;
  }

  public boolean isNull() {
    return type == ReplyType.NULL;
  }

  public boolean isError() {
    return type == ReplyType.ERROR;
  }

  /** Whether this is an error whose text begins with {@code prefix}. */
  public boolean isError(byte[] prefix) {
    return isError()
        && length >= prefix.length
        && Arrays.equals(bytes, offset, offset + prefix.length, prefix, 0, prefix.length);
  }

  /** How many values the aggregate holds, keys and values apart for a map; 0 for other types. */
  public int elements() {
    return elements;
  }

  /** The array that holds the content, from {@link #offset()} for {@link #length()} bytes. */
  public byte[] buffer() {
    return bytes;
  }

  public int offset() {
    return offset;
  }

  public int length() {
    return length;
  }

  public boolean contentEquals(byte[] expected) {
    return Arrays.equals(bytes, offset, offset + length, expected, 0, expected.length);
  }

  /** The integer that this value is or spells, or {@code otherwise}. */
  public long longOr(long otherwise) {
    return isError() ? otherwise : Decimals.parse(bytes, offset, length, otherwise);
  }

  /** The number that this value is or spells, or NaN. */
  public double doubleValue() {
    String text = new String(bytes, offset, length, ISO_8859_1);
    try {
      return Double.parseDouble(text.replace("inf", "Infinity"));
    } catch (NumberFormatException notANumber) {
      return Double.NaN;
    }
  }

  public byte[] copyContent() {
    return Arrays.copyOfRange(bytes, offset, offset + length);
  }

  public String text() {
    return new String(bytes, offset, length, UTF_8);
  }

  /** A reader of its own over a copy of the whole reply, which outlives the read buffer. */
  public ReplyReader copy() {
    return new ReplyReader().wrap(Arrays.copyOfRange(bytes, start, end), 0, end - start);
  }

  /** Passes over the next value with all that it holds, and gives a reader of that alone. */
  public ReplyReader nextDetached() {
    int from = nextValue;
    return new ReplyReader().wrap(bytes, from, next().skipElements().nextValue);
  }

  /** The beginning of the whole reply as it was on the wire, for a message. */
  @Override
  public String toString() {
    return Printable.excerpt(bytes, start, end - start, 120);
  }

  private byte readValue() {
    int at = nextValue;
    if (at >= end) {
      throw new RespException("the reply has fewer values than expected: " + this);
    }
    byte marker = bytes[at];
    int lineEnd = at + 1;
    while (bytes[lineEnd] != '\r') {
      lineEnd++;
    }
    offset = at + 1;
    length = lineEnd - offset;
    nextValue = lineEnd + 2;
    elements = 0;
    type =
        switch (marker) {
          case '$' -> readString(ReplyType.BULK, 0);
          case '+' -> ReplyType.STATUS;
          case ':' -> ReplyType.INTEGER;
          case '*' -> readAggregate(ReplyType.ARRAY, 1);
          default -> readRareValue(marker);
        };
    return marker;
  }

  private ReplyType readRareValue(byte marker) {
    return switch (marker) {
      case '-' -> ReplyType.ERROR;
      case '_' -> ReplyType.NULL;
      case ',' -> ReplyType.DOUBLE;
      case '#' -> ReplyType.BOOLEAN;
      case '(' -> ReplyType.BIG_NUMBER;
      case '!' -> readString(ReplyType.ERROR, 0);
      case '=' -> readString(ReplyType.VERBATIM, VERBATIM_FORMAT_BYTES);
      case '~' -> readAggregate(ReplyType.SET, 1);
      case '>' -> readAggregate(ReplyType.PUSH, 1);
      case '%', '|' -> readAggregate(ReplyType.MAP, 2);
      default -> throw new RespException("the reply is not RESP: " + this);
    };
  }

  private ReplyType readString(ReplyType kind, int formatBytes) {
    int size = (int) Decimals.parse(bytes, offset, length, -1);
    if (size < 0) {
      length = 0;
      return ReplyType.NULL;
    }
    length = Math.max(0, size - formatBytes);
    offset = nextValue + size - length;
    nextValue += size + 2;
    return kind;
  }

  private ReplyType readAggregate(ReplyType kind, int valuesPerEntry) {
    int size = (int) Decimals.parse(bytes, offset, length, -1);
    length = 0;
    elements = Math.max(0, size) * valuesPerEntry;
    return size < 0 ? ReplyType.NULL : kind;
  }
}
