package io.redquake.protocol.rdb;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.ning.compress.lzf.ChunkEncoder;
import com.ning.compress.lzf.LZFChunk;
import com.ning.compress.lzf.LZFEncoder;
import com.ning.compress.lzf.util.ChunkEncoderFactory;
import io.redquake.protocol.resp.Decimals;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Writes a dump in Redis 7.2's format. After {@link #key} comes the value: a string, or for a
 * collection its {@link #length} and each element's strings and score.
 */
public final class RdbWriter {
  private static final int FILE_BUFFER_BYTES = 64 * 1024;
  private static final int MIN_COMPRESSED_BYTES = 21;
  private static final int MAX_INT_DIGITS = 11;

  private final OutputStream target;
  private final boolean compress;
  private final byte[] buffer;
  private int size;
  private long crc;
  private long database = -1;
  private @Nullable Compressor compressor;

  RdbWriter(OutputStream target, boolean compress, int bufferBytes) {
    this.target = target;
    this.compress = compress;
    this.buffer = new byte[bufferBytes];
  }

  /** Starts a file; {@link #endFile} ends it. */
  public static RdbWriter startFile(OutputStream target, boolean compress) throws IOException {
    RdbWriter writer = new RdbWriter(target, compress, FILE_BUFFER_BYTES);
    byte[] header =
        String.format(Locale.ROOT, "%s%04d", Format.MAGIC, Format.VERSION).getBytes(US_ASCII);
    writer.bytes(header, 0, header.length);
    return writer;
  }

  public void auxiliary(String name, Object value) throws IOException {
    oneByte(Format.AUXILIARY);
    string(name.getBytes(UTF_8));
    string(value.toString().getBytes(UTF_8));
  }

  public void functionLibrary(byte[] code) throws IOException {
    oneByte(Format.FUNCTION);
    string(code);
  }

  /** Puts the keys that follow into {@code index}. Databases may come in any order, and again. */
  public void database(int index) throws IOException {
    if (index != database) {
      database = index;
      oneByte(Format.SELECT);
      length(index);
    }
  }

  /** Lets a reader size the current database's tables at once. */
  public void sizeHint(long keys, long expiringKeys) throws IOException {
    oneByte(Format.RESIZE);
    length(keys);
    length(expiringKeys);
  }

  /** Applies to the next key, as do {@link #idle} and {@link #frequency}. */
  public void expiry(long atMillis) throws IOException {
    oneByte(Format.EXPIRY_MILLIS);
    littleEndian(atMillis, 8);
  }

  public void idle(long seconds) throws IOException {
    oneByte(Format.IDLE);
    length(seconds);
  }

  public void frequency(int counter) throws IOException {
    oneByte(Format.FREQUENCY);
    oneByte(counter);
  }

  public void key(RdbType type, byte[] name, int offset, int length) throws IOException {
    type(type);
    string(name, offset, length);
  }

  /** Starts a value that has no key, as in a {@link Payload}. */
  public void type(RdbType type) throws IOException {
    oneByte(type.code());
  }

  public void length(long length) throws IOException {
    if (length < 1 << 6) {
      oneByte((int) length);
    } else if (length < 1 << 14) {
      oneByte(Format.LENGTH_14_BITS | (int) (length >> 8));
      oneByte((int) length);
    } else if (length < 1L << 32) {
      oneByte(Format.LENGTH_32_BITS);
      littleEndian(Integer.reverseBytes((int) length), 4);
    } else {
      oneByte(Format.LENGTH_64_BITS);
      littleEndian(Long.reverseBytes(length), 8);
    }
  }

  public void score(double score) throws IOException {
    littleEndian(Double.doubleToRawLongBits(score), 8);
  }

  public void string(byte[] bytes) throws IOException {
    string(bytes, 0, bytes.length);
  }

  public void string(byte[] bytes, int offset, int length) throws IOException {
    long number =
        length <= MAX_INT_DIGITS
            ? Decimals.parse(bytes, offset, length, Long.MAX_VALUE)
            : Long.MAX_VALUE;
    if (number == (int) number) {
      int widthCode = number == (byte) number ? 0 : number == (short) number ? 1 : 2;
      oneByte(Format.STRING_INT_8 + widthCode);
      littleEndian(number, 1 << widthCode);
    } else if (!compress || length < MIN_COMPRESSED_BYTES || !compressed(bytes, offset, length)) {
      length(length);
      bytes(bytes, offset, length);
    }
  }

  /** Writes the end mark and the checksum, or zero in its place, and hands everything on. */
  public void endFile(boolean withChecksum) throws IOException {
    oneByte(Format.END);
    endWithChecksum(withChecksum);
  }

  void endPayload() throws IOException {
    littleEndian(Format.VERSION, 2);
    endWithChecksum(true);
  }

  private void endWithChecksum(boolean withChecksum) throws IOException {
    drain();
    littleEndian(withChecksum ? crc : 0, 8);
    drain();
  }

  private boolean compressed(byte[] bytes, int offset, int length) throws IOException {
    if (compressor == null) {
      compressor = new Compressor();
    }
    if (!compressor.shrinks(bytes, offset, length)) {
      return false;
    }
    oneByte(Format.STRING_LZF);
    length(compressor.size());
    length(length);
    bytes(compressor.bytes(), 0, compressor.size());
    return true;
  }

  private void littleEndian(long value, int bytes) throws IOException {
    for (int i = 0; i < bytes; i++) {
      oneByte((int) (value >> (8 * i)));
    }
  }

  private void oneByte(int value) throws IOException {
    if (size == buffer.length) {
      drain();
    }
    buffer[size++] = (byte) value;
  }

  private void bytes(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      if (size == buffer.length) {
        drain();
      }
      int part = Math.min(length - done, buffer.length - size);
      System.arraycopy(bytes, offset + done, buffer, size, part);
      size += part;
      done += part;
    }
  }

  private void drain() throws IOException {
    crc = Crc64.update(crc, buffer, 0, size);
    target.write(buffer, 0, size);
    size = 0;
  }

  /** Collects bare LZF, which is the library's chunks without their headers. */
  private static final class Compressor extends ByteArrayOutputStream {
    private static final int MIN_SAVED_BYTES = 4;
    private static final int HEADER = LZFChunk.HEADER_LEN_COMPRESSED;

    private byte[] chunk = {};
    private @Nullable ChunkEncoder encoder;
    private int encoderBytes;

    boolean shrinks(byte[] bytes, int offset, int length) {
      reset();
      int chunks = Math.ceilDiv(length, LZFChunk.MAX_CHUNK_LEN);
      int chunkBytes = Math.ceilDiv(length, chunks);
      if (encoder == null || encoderBytes < chunkBytes) {
        encoderBytes = Math.min(2 * chunkBytes, LZFChunk.MAX_CHUNK_LEN);
        encoder = ChunkEncoderFactory.safeNonAllocatingInstance(encoderBytes);
        chunk = new byte[LZFEncoder.estimateMaxWorkspaceSize(encoderBytes)];
      }
      for (int done = 0; done < length; done += chunkBytes) {
        int part = Math.min(chunkBytes, length - done);
        int end = encoder.appendEncodedIfCompresses(bytes, 1.0, offset + done, part, chunk, 0);
        if (end < 0) {
          return false;
        }
        write(chunk, HEADER, end - HEADER);
      }
      return size() <= length - MIN_SAVED_BYTES;
    }

    byte[] bytes() {
      return buf;
    }
  }
}
