package io.redquake.server.script.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.resp.RespWriter;

/** A string that a library builds for a script, within the script's memory limit. */
final class Output {
  private final LuaStack lua;
  private final RespWriter bytes = new RespWriter(128);

  Output(LuaStack lua) {
    this.lua = lua;
  }

  int size() {
    return bytes.size();
  }

  void add(int oneByte) {
    if (size() == bytes.buffer().length) {
      lua.checkSize(size() + 1L);
    }
    int at = bytes.reserve(1);
    bytes.buffer()[at] = (byte) oneByte;
  }

  void add(String text) {
    add(text.getBytes(ISO_8859_1), text.length());
  }

  void add(byte[] source, int length) {
    lua.checkSize((long) size() + length);
    bytes.raw(source, 0, length);
  }

  /** Adds the low {@code width} bytes of a number; beyond eight they are zero. */
  void addInteger(long value, int width, boolean bigEndian) {
    for (int i = 0; i < width; i++) {
      int significance = bigEndian ? width - 1 - i : i;
      add(significance < Long.BYTES ? (int) (value >> (8 * significance)) : 0);
    }
  }

  /** Pushes what was added and starts again. */
  void push() {
    lua.push(bytes.buffer(), 0, size());
    bytes.clear();
  }

  /** The counterpart of {@link #addInteger}. */
  static long readInteger(byte[] source, int offset, int width, boolean bigEndian, boolean signed) {
    long value = 0;
    for (int i = 0; i < width; i++) {
      value = value << 8 | (source[offset + (bigEndian ? i : width - 1 - i)] & 0xff);
    }
    int unusedBits = Math.max(0, Long.SIZE - 8 * width);
    return signed ? value << unusedBits >> unusedBits : value;
  }

  static double unsignedToDouble(long value) {
    return value >= 0 ? value : 2.0 * (value >>> 1 | (value & 1));
  }
}
