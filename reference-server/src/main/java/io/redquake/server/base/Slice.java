package io.redquake.server.base;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A range of bytes, compared by content. One that comes from a request is reused for the next
 * request: keep a {@link #copy()}.
 */
public final class Slice implements Comparable<Slice> {
  private static final byte[] NOTHING = {};

  private byte[] bytes = NOTHING;
  private int offset;
  private int length;

  public static Slice of(byte[] bytes) {
    return of(bytes, 0, bytes.length);
  }

  public static Slice of(byte[] bytes, int offset, int length) {
    return new Slice().wrap(bytes, offset, length);
  }

  /** The inverse of {@link #toString()}. */
  public static Slice of(String text) {
    return of(text.getBytes(ISO_8859_1));
  }

  @SuppressWarnings("ReferenceEquality")
  public Slice wrap(byte[] bytes, int offset, int length) {
    // Storing a reference costs a collector barrier, and the array is nearly always the same.
    if (this.bytes != bytes) {
      this.bytes = bytes;
    }
    this.offset = offset;
    this.length = length;
    return this;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int offset() {
    return offset;
  }

  public int length() {
    return length;
  }

  public byte at(int index) {
    return bytes[offset + index];
  }

  public byte[] toByteArray() {
    return Arrays.copyOfRange(bytes, offset, offset + length);
  }

  public Slice copy() {
    return of(toByteArray());
  }

  /** Whether this is {@code lowerCaseWord}, in any case. */
  public boolean is(String lowerCaseWord) {
    if (length != lowerCaseWord.length()) {
      return false;
    }
    for (int i = 0; i < length; i++) {
      if (toLowerCase(bytes[offset + i]) != lowerCaseWord.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  public static int toLowerCase(int character) {
    return character >= 'A' && character <= 'Z' ? character | 0x20 : character;
  }

  @Override
  public int compareTo(Slice other) {
    return Arrays.compareUnsigned(
        bytes, offset, offset + length, other.bytes, other.offset, other.offset + other.length);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Slice that
        && Arrays.equals(
            bytes, offset, offset + length, that.bytes, that.offset, that.offset + that.length);
  }

  @Override
  public int hashCode() {
    return Hashing.hash(Hashing.PROCESS_SEED, bytes, offset, length);
  }

  /** One character a byte, as all text in the server is, so that any bytes survive the trip. */
  @Override
  public String toString() {
    return new String(bytes, offset, length, ISO_8859_1);
  }
}
