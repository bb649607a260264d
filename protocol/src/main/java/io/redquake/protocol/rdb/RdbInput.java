package io.redquake.protocol.rdb;

import com.ning.compress.lzf.ChunkDecoder;
import com.ning.compress.lzf.LZFException;
import com.ning.compress.lzf.impl.VanillaChunkDecoder;
import java.io.IOException;
import java.io.InputStream;

/** Reads a dump's numbers and strings from a stream of known size, and keeps its checksum. */
final class RdbInput {
  private static final int BUFFER_BYTES = 64 * 1024;
  private static final int MAX_STRING_BYTES = Integer.MAX_VALUE - 16;

  /** Three bytes of LZF stand for 264 at most. */
  private static final int MAX_LZF_RATIO = 88;

  private static final ChunkDecoder LZF = new VanillaChunkDecoder();
  private static final byte[] NO_CONTENT = {};

  private final InputStream source;
  private final long size;
  private final byte[] buffer;
  private final RdbString compressed = new RdbString();
  private long bufferStart;
  private int at;
  private int end;
  private long crcBeforeBuffer;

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
    return Crc64.update(crcBeforeBuffer, buffer, 0, at);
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

  void readString(RdbString target) throws IOException {
    readString(target, true);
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
    crcBeforeBuffer = checksum();
    bufferStart += at;
    at = 0;
    end = source.readNBytes(buffer, 0, (int) Math.min(buffer.length, size - bufferStart));
    if (end == 0) {
      throw new RdbException("The data ends too early", bufferStart);
    }
  }
}
