package io.redquake.protocol.rdb;

import io.redquake.protocol.resp.Decimals;
import java.util.Arrays;

/** Bytes that a reader lends to its visitor. They last until the visitor's method returns. */
public final class RdbString {
  private byte[] own = new byte[64];
  private byte[] bytes = own;
  private int offset;
  private int length;

  RdbString() {}

  public byte[] bytes() {
    return bytes;
  }

  public int offset() {
    return offset;
  }

  public int length() {
    return length;
  }

  public byte[] copy() {
    return Arrays.copyOfRange(bytes, offset, offset + length);
  }

  void pointAt(byte[] source, int newOffset, int newLength) {
    bytes = source;
    offset = newOffset;
    length = newLength;
  }

  /** Makes this a slice of its own array, from 0, and returns that array for filling. */
  byte[] reserve(int newLength) {
    if (own.length < newLength) {
      own = new byte[newLength];
    }
    pointAt(own, 0, newLength);
    return own;
  }

  void setDecimal(long number) {
    length = Decimals.write(number, reserve(Decimals.MAX_LONG_LENGTH), 0);
  }
}
