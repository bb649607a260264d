package io.redquake.protocol.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/**
 * A growing buffer of RESP, for requests and replies alike. Methods that take bytes or numbers do
 * not allocate once the buffer has grown.
 */
public final class RespWriter {
  private static final int MAX_CAPACITY = Integer.MAX_VALUE - 16;

  private byte[] buffer;
  private int size;

  public RespWriter() {
    this(256);
  }

  public RespWriter(int capacity) {
    buffer = new byte[capacity];
  }

  /** Writes a whole command. An argument is a byte array, or anything else as its UTF-8 text. */
  public RespWriter command(Object... arguments) {
    array(arguments.length);
    for (Object argument : arguments) {
      bulk(argument instanceof byte[] bytes ? bytes : argument.toString().getBytes(UTF_8));
    }
    return this;
  }

  public RespWriter array(long elements) {
    return header('*', elements);
  }

  public RespWriter integer(long value) {
    return header(':', value);
  }

  /** Writes a type byte, a number and the line's end. */
  public RespWriter header(char type, long number) {
    ensure(Decimals.MAX_LONG_LENGTH + 3);
    buffer[size] = (byte) type;
    endLine(Decimals.write(number, buffer, size + 1));
    return this;
  }

  public RespWriter bulk(String text) {
    return bulk(text.getBytes(UTF_8));
  }

  public RespWriter bulk(byte[] bytes) {
    return bulk(bytes, 0, bytes.length);
  }

  public RespWriter bulk(byte[] bytes, int offset, int length) {
    int start = reserveBulk(length);
    System.arraycopy(bytes, offset, buffer, start, length);
    return this;
  }

  /** Writes a number's decimal digits as a bulk string. */
  public RespWriter bulk(long number) {
    int start = reserveBulk(Decimals.length(number));
    Decimals.write(number, buffer, start);
    return this;
  }

  /** Frames a bulk string and returns where in {@link #buffer()} the caller puts its content. */
  public int reserveBulk(int length) {
    ensure(length + (long) Decimals.MAX_LONG_LENGTH + 5);
    buffer[size] = '$';
    endLine(Decimals.write(length, buffer, size + 1));
    int start = size;
    endLine(start + length);
    return start;
  }

  /** Appends bytes that are RESP already. */
  public RespWriter raw(byte[] bytes) {
    return raw(bytes, 0, bytes.length);
  }

  public RespWriter raw(byte[] bytes, int offset, int length) {
    int start = reserve(length);
    System.arraycopy(bytes, offset, buffer, start, length);
    return this;
  }

  /** Adds {@code length} bytes and returns where in {@link #buffer()} the caller fills them in. */
  public int reserve(int length) {
    ensure(length);
    int start = size;
    size = start + length;
    return start;
  }

  /** The bytes from 0 to {@link #size()}. Any later write may replace the array. */
  public byte[] buffer() {
    return buffer;
  }

  public int size() {
    return size;
  }

  /** Forgets all but the first {@code newSize} bytes. */
  public void truncate(int newSize) {
    size = newSize;
  }

  public void clear() {
    size = 0;
  }

  /** Forgets the content, and lets go of a buffer that has grown past {@code keptCapacity}. */
  public void clearAndShrink(int keptCapacity) {
    size = 0;
    if (buffer.length > keptCapacity) {
      buffer = new byte[keptCapacity];
    }
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(buffer, size);
  }

  private void endLine(int at) {
    buffer[at] = '\r';
    buffer[at + 1] = '\n';
    size = at + 2;
  }

  private void ensure(long more) {
    if (more > buffer.length - size) {
      grow(size + more);
    }
  }

  private void grow(long needed) {
    if (needed > MAX_CAPACITY) {
      throw new OutOfMemoryError("A RESP buffer cannot hold " + needed + " bytes");
    }
    buffer = Arrays.copyOf(buffer, Math.clamp(2L * buffer.length, (int) needed, MAX_CAPACITY));
  }
}
