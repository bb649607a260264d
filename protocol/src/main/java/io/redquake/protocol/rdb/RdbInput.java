package io.redquake.protocol.rdb;

import com.ning.compress.lzf.ChunkDecoder;
import com.ning.compress.lzf.LZFException;
import com.ning.compress.lzf.impl.VanillaChunkDecoder;
import java.io.IOException;
import java.io.InputStream;

/** Reads a dump's numbers and strings from a stream of known size, and keeps its checksum. */
final class RdbInput {
  private static final int BUFFER_BYTES = 256 * 1024;
  private static final int MAX_STRING_BYTES = Integer.MAX_VALUE - 16;

  /** Three bytes of LZF stand for 264 at most. */
  private static final int MAX_LZF_RATIO = 88;

  /** Enough for a string's lengths and, however they are compressed, its first 16 bytes. */
  private static final int PEEK_BYTES = 64;

  private static final ChunkDecoder LZF = new VanillaChunkDecoder();
  private static final byte[] NO_CONTENT = {};

  private final InputStream source;
  private final long size;
  private final TrailingChecksum crc = new TrailingChecksum();
  private final RdbString compressed = new RdbString();
  private final RdbString skipped = new RdbString();
  private byte[] buffer;
  private long bufferStart;
  private int at;
  private int end;

  RdbInput(InputStream source, long size) {
    this.source = source;
    this.size = size;
    this.buffer = new byte[Math.clamp(size, 1, BUFFER_BYTES)];
  }

  long offset() {
    return bufferStart + at;
  }

  boolean atEnd() {
    return offset() >= size;
  }

  /** The checksum of everything read so far. */
  long checksum() {
    return crc.with(buffer, at);
  }

  int readByte() throws IOException {
    if (at == end) {
      refill();
    }
    return buffer[at++] & 0xff;
  }

  /** Reads a signed number of 1 to 8 bytes. */
  long readLittleEndian(int bytes) throws IOException {
    return Long.reverseBytes(readBigEndian(bytes)) >> (Long.SIZE - Byte.SIZE * bytes);
  }

  long readLength() throws IOException {
    return lengthAfter(readByte());
  }

  /** Steps over numbers that are written as lengths but may use all 64 bits, such as ids. */
  void skipNumbers(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      readNumber();
    }
  }

  long readNumber() throws IOException {
    int first = readByte();
    return first == Format.LENGTH_64_BITS ? readBigEndian(8) : lengthAfter(first);
  }

  void skip(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      readByte();
    }
  }

  /** Steps over a string, and returns its length. */
  int skipString() throws IOException {
    int length = shortStringLength();
    if (length >= 0) {
      at += 1 + length;
      return length;
    }
    readString(skipped, false);
    return skipped.length();
  }

  /**
   * Negative unless the next string has a length of one byte and lies in the buffer, as most do.
   */
  private int shortStringLength() {
    int first = end - at > Format.LENGTH_14_BITS ? buffer[at] : -1;
    return first < Format.LENGTH_14_BITS ? first : -1;
  }

  /**
   * Fills {@code head} with the first bytes of the next string, or as many as it has, and stays in
   * front of that string.
   */
  void peekString(byte[] head) throws IOException {
    if (end - at < PEEK_BYTES && bufferStart + end < size) {
      refill();
    }
    int start = at;
    int length = shortStringLength();
    int first = readByte();
    if (length >= 0) {
      System.arraycopy(buffer, at, head, 0, Math.min(head.length, length));
    } else if (first == Format.STRING_LZF) {
      skipNumbers(1);
      peekCompressed(head, (int) Math.min(head.length, readLength()));
    } else {
      long count = Math.min(head.length, lengthAfter(first));
      for (int i = 0; i < count; i++) {
        head[i] = (byte) readByte();
      }
    }
    at = start;
  }

  /** The library decodes only whole strings, and a string may be larger than the heap. */
  private void peekCompressed(byte[] head, int count) throws IOException {
    for (int done = 0; done < count; ) {
      int control = readByte();
      int copied = control >> 5;
      int run = copied == 0 ? control + 1 : copied + 2 + (copied == 7 ? readByte() : 0);
      int distance = copied == 0 ? 0 : ((control & 0x1f) << 8 | readByte()) + 1;
      if (distance > done) {
        throw new RdbException("Damaged compressed string", offset());
      }
      for (int stop = Math.min(count, done + run); done < stop; done++) {
        head[done] = distance == 0 ? (byte) readByte() : head[done - distance];
      }
    }
  }

  void readString(RdbString target) throws IOException {
    int length = shortStringLength();
    if (length >= 0) {
      System.arraycopy(buffer, at + 1, target.reserve(length), 0, length);
      at += 1 + length;
    } else {
      readString(target, true);
    }
  }

  /** Without {@code content}, a long string leaves only its length in {@code target}. */
  void readString(RdbString target, boolean content) throws IOException {
    int first = readByte();
    switch (first) {
      case Format.STRING_INT_8 -> target.setDecimal(readLittleEndian(1));
      case Format.STRING_INT_16 -> target.setDecimal(readLittleEndian(2));
      case Format.STRING_INT_32 -> target.setDecimal(readLittleEndian(4));
      case Format.STRING_LZF -> readCompressed(target, content);
      default -> readBytes(target, lengthAfter(first), content);
    }
  }

  void readBytes(RdbString target, long length, boolean content) throws IOException {
    // Checked first, so that a damaged length cannot ask for gigabytes.
    if (length > size - offset()) {
      throw new RdbException(
          "The data ends after " + size + " bytes, inside a string of " + length, offset());
    }
    int count = stringLength(length);
    if (content) {
      target.reserve(count);
    } else {
      target.pointAt(NO_CONTENT, 0, count);
    }
    for (int done = 0; done < count; ) {
      if (at == end) {
        refill();
      }
      int part = Math.min(count - done, end - at);
      if (content) {
        System.arraycopy(buffer, at, target.bytes(), done, part);
      }
      at += part;
      done += part;
    }
  }

  private void readCompressed(RdbString target, boolean content) throws IOException {
    long start = offset();
    long compressedLength = readLength();
    int length = stringLength(readLength());
    readBytes(compressed, compressedLength, content);
    if (length == 0 || length > MAX_LZF_RATIO * compressedLength) {
      throw new RdbException("Damaged compressed string", start);
    }
    if (!content) {
      target.pointAt(NO_CONTENT, 0, length);
      return;
    }
    try {
      LZF.decodeChunk(
          compressed.bytes(), 0, compressed.length(), target.reserve(length), 0, length);
    } catch (LZFException | IndexOutOfBoundsException damaged) {
      throw new RdbException("Damaged compressed string", start);
    }
  }

  private int stringLength(long length) throws RdbException {
    if (length > MAX_STRING_BYTES) {
      throw new RdbException("A string of " + length + " bytes is too long", offset());
    }
    return (int) length;
  }

  private long lengthAfter(int first) throws IOException {
    if (first < Format.LENGTH_14_BITS) {
      return first;
    }
    if (first < Format.LENGTH_32_BITS) {
      return (long) (first - Format.LENGTH_14_BITS) << 8 | readByte();
    }
    long start = offset() - 1;
    long length =
        switch (first) {
          case Format.LENGTH_32_BITS -> readBigEndian(4);
          case Format.LENGTH_64_BITS -> readBigEndian(8);
          default -> -1;
        };
    if (length < 0) {
      throw new RdbException("Damaged length", start);
    }
    return length;
  }

  private long readBigEndian(int bytes) throws IOException {
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value = value << 8 | readByte();
    }
    return value;
  }

  private void refill() throws IOException {
    byte[] used = buffer;
    buffer = at == 0 ? used : crc.exchange(used, at);
    bufferStart += at;
    int kept = end - at;
    System.arraycopy(used, at, buffer, 0, kept);
    at = 0;
    int wanted = (int) Math.min(buffer.length, size - bufferStart) - kept;
    end = kept + source.readNBytes(buffer, kept, wanted);
    if (end == 0) {
      throw new RdbException("The data ends too early", bufferStart);
    }
  }
}
