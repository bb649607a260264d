package io.redquake.protocol.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Streams a dump file of Redis 7.2 or older to a visitor. It holds one string or one compact node
 * at a time, however large the file.
 */
public final class RdbReader {
  private final RdbInput input;
  private final RdbVisitor visitor;
  private final ValueReader values;
  private final RdbString name = new RdbString();
  private final RdbString text = new RdbString();
  private long database;
  private long expiresAtMillis = RdbKey.ABSENT;
  private long idleSeconds = RdbKey.ABSENT;
  private int frequency = RdbKey.ABSENT;

  private RdbReader(RdbInput input, RdbVisitor visitor) {
    this.input = input;
    this.visitor = visitor;
    this.values = new ValueReader(input);
  }

  /** Reads the dump at the start of {@code file}, and returns the offset at which it ends. */
  public static long read(Path file, RdbVisitor visitor) throws IOException {
    try (InputStream source = Files.newInputStream(file)) {
      return read(source, Files.size(file), visitor);
    }
  }

  /** Reads a dump from the next {@code size} bytes of {@code source}; returns how many it took. */
  public static long read(InputStream source, long size, RdbVisitor visitor) throws IOException {
    RdbReader reader = new RdbReader(new RdbInput(source, size), visitor);
    int version = reader.header();
    boolean more = true;
    while (more) {
      more = reader.record();
    }
    if (version >= Format.FIRST_VERSION_WITH_CHECKSUM) {
      reader.checksum();
    }
    return reader.input.offset();
  }

  /** Whether {@code file} starts as a dump does. The base of an append-only log may. */
  public static boolean isDump(Path file) throws IOException {
    try (InputStream source = Files.newInputStream(file)) {
      return new String(source.readNBytes(Format.MAGIC.length()), ISO_8859_1).equals(Format.MAGIC);
    }
  }

  private int header() throws IOException {
    input.readBytes(text, Format.MAGIC.length() + 4, true);
    String header = new String(text.copy(), ISO_8859_1);
    if (!header.matches(Format.MAGIC + "[0-9]{4}")) {
      throw new RdbException("Not a Redis dump: wrong signature", 0);
    }
    int version = Integer.parseInt(header.substring(Format.MAGIC.length()));
    if (version < 1 || version > Format.VERSION) {
      throw new RdbException(
          "Unsupported format version " + version + " (the newest is " + Format.VERSION + ")",
          Format.MAGIC.length());
    }
    return version;
  }

  /** Reads one record; false if it was the last. */
  private boolean record() throws IOException {
    long start = input.offset();
    int code = input.readByte();
    switch (code) {
      case Format.END -> {
        return false;
      }
      case Format.SELECT -> database = input.readLength();
      // Far-past times become 0, so that none of them reads as ABSENT.
      case Format.EXPIRY_MILLIS -> expiresAtMillis = Math.max(0, input.readLittleEndian(8));
      case Format.EXPIRY_SECONDS -> expiresAtMillis = Math.max(0, input.readLittleEndian(4) * 1000);
      case Format.IDLE -> idleSeconds = input.readLength();
      case Format.FREQUENCY -> frequency = input.readByte();
      case Format.RESIZE -> {
        input.readLength();
        input.readLength();
      }
      case Format.AUXILIARY -> {
        input.readString(name);
        input.readString(text);
        visitor.auxiliary(name, text);
      }
      case Format.FUNCTION -> {
        input.readString(text);
        visitor.functionLibrary(text, start);
      }
      case Format.EARLY_FUNCTION ->
          throw new RdbException("Unsupported function of a 7.0 release candidate", start);
      case Format.MODULE_DATA -> throw new RdbException("Unsupported module data", start);
      default -> key(RdbType.of(code, start), start);
    }
    return true;
  }

  private void key(RdbType type, long start) throws IOException {
    input.readString(name);
    RdbKey key = new RdbKey(database, name, type, expiresAtMillis, idleSeconds, frequency, start);
    values.read(type, visitor.key(key));
    expiresAtMillis = RdbKey.ABSENT;
    idleSeconds = RdbKey.ABSENT;
    frequency = RdbKey.ABSENT;
  }

  private void checksum() throws IOException {
    long start = input.offset();
    long computed = input.checksum();
    long stored = input.readLittleEndian(8);
    // Zero is what a server with "rdbchecksum no" writes.
    if (stored != 0 && stored != computed) {
      throw new RdbException("Wrong checksum", start);
    }
  }
}
