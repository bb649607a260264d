package io.redquake.workloads.history;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Objects;

/**
 * One operation in a history, reused from one to the next. What {@code kind}, {@code value}, {@code
 * extra} and the payload mean is up to the workload.
 *
 * <p>On disk it is its length and then its fields as variable-length integers: about 16 bytes. No
 * entry depends on another, so that entries can be grouped by key without being decoded.
 */
public final class Entry {
  /** The connection of a read after the load. */
  public static final int FINAL_READ = -1;

  public static final int MAX_PAYLOAD_BYTES = 16_000;
  static final int MAX_BYTES = MAX_PAYLOAD_BYTES + 100;
  static final int LENGTH_BYTES = 2;

  private static final byte[] NO_PAYLOAD = {};
  private static final long MORE_BITS = 0x8080_8080_8080_8080L;
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  public long key;
  public int kind;
  public Outcome outcome = Outcome.OK;
  public int connection;
  public long startNanos;
  public long endNanos;
  public long value;
  public long extra;

  byte[] payload = NO_PAYLOAD;
  int payloadOffset;
  int payloadLength;

  private int position;

  /** Sets all that every operation has, and clears the rest. */
  public Entry set(long key, int kind, Outcome outcome, int connection, long start, long end) {
    this.key = key;
    this.kind = kind;
    this.outcome = outcome;
    this.connection = connection;
    startNanos = start;
    endNanos = end;
    payloadLength = 0;
    return values(0, 0);
  }

  public Entry values(long value, long extra) {
    this.value = value;
    this.extra = extra;
    return this;
  }

  public Entry payload(byte[] bytes, int length) {
    payload = bytes;
    payloadOffset = 0;
    payloadLength = Objects.checkIndex(length, MAX_PAYLOAD_BYTES + 1);
    return this;
  }

  /** Such as "connection 7". */
  public static String who(int connection) {
    return connection == FINAL_READ ? "final read" : "connection " + connection;
  }

  /** Writes the entry at {@code offset} and returns the offset after it. It may clobber 7 more. */
  int encode(byte[] target, int offset) {
    int at = put(key, target, offset + LENGTH_BYTES);
    target[at++] = (byte) (kind << 2 | outcome.code());
    at = put(connection, target, at);
    at = put(startNanos, target, at);
    at = put(endNanos - startNanos, target, at);
    at = put(value, target, at);
    at = put(extra, target, at);
    if (payloadLength > 0) {
      System.arraycopy(payload, payloadOffset, target, at, payloadLength);
      at += payloadLength;
    }
    target[offset] = (byte) (at - offset);
    target[offset + 1] = (byte) ((at - offset) >>> 8);
    return at;
  }

  /** The length of the encoded entry at {@code offset}. */
  static int length(byte[] source, int offset) {
    return (source[offset] & 0xFF) | (source[offset + 1] & 0xFF) << 8;
  }

  /** Reads only the key of the entry at {@code offset}. */
  long decodeKey(byte[] source, int offset) {
    position = offset + LENGTH_BYTES;
    key = take(source);
    return key;
  }

  Entry decode(byte[] source, int offset) {
    decodeKey(source, offset);
    int flags = source[position++];
    kind = flags >> 2;
    outcome = Outcome.of(flags & 3);
    connection = (int) take(source);
    startNanos = take(source);
    endNanos = startNanos + take(source);
    value = take(source);
    extra = take(source);
    payload = source;
    payloadOffset = position;
    payloadLength = offset + length(source, offset) - position;
    return this;
  }

  private static int put(long number, byte[] target, int offset) {
    int at = offset;
    long rest = (number << 1) ^ (number >> 63);
    if (rest >>> 56 == 0) {
      return putShort(rest, target, offset);
    }
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      target[at++] = (byte) (rest | 0x80);
    }
    target[at] = (byte) rest;
    return at + 1;
  }

  /** Up to eight groups of seven bits in one store, with no branch on how many there are. */
  private static int putShort(long bits, byte[] target, int offset) {
    int continued = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bits | 1)) / 7;
    long halves = (bits & 0xFFF_FFFFL) | (bits >>> 28) << 32;
    long quarters = (halves & 0x3FFF_0000_3FFFL) | (halves & 0x0FFF_C000_0FFF_C000L) << 2;
    long groups = (quarters & 0x007F_007F_007F_007FL) | (quarters & 0x3F80_3F80_3F80_3F80L) << 1;
    WORD.set(target, offset, groups | (MORE_BITS & ((1L << (Byte.SIZE * continued)) - 1)));
    return offset + continued + 1;
  }

  private long take(byte[] source) {
    long zigzag = 0;
    int at = position;
    for (int shift = 0; ; shift += 7) {
      byte next = source[at++];
      zigzag |= (next & 0x7FL) << shift;
      if (next >= 0) {
        position = at;
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
  }
}
