package io.redquake.protocol.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Streams a dump file to a visitor. It holds one string or one compact node at a time, however
 * large the file. It reads the content of Redis 7.2's files and older ones, and surveys newer ones
 * and Valkey's too.
 */
public final class RdbReader {
  private static final int HEADER_BYTES = 9;

  private final RdbInput input;
  private final RdbVisitor visitor;
  private final @Nullable RdbSurveyor surveyor;
  private final ValueReader values;
  private final ValueSizer sizer;
  private boolean valkey;
  private final RdbString name = new RdbString();
  private final RdbString text = new RdbString();
  private long database;
  private long expiresAtMillis = RdbKey.ABSENT;
  private long idleSeconds = RdbKey.ABSENT;
  private int frequency = RdbKey.ABSENT;

  private RdbReader(RdbInput input, RdbVisitor visitor) {
    this.input = input;
    this.visitor = visitor;
    this.surveyor = visitor instanceof RdbSurveyor one ? one : null;
    this.values = new ValueReader(input);
    this.sizer = new ValueSizer(input);
  }

  /**
   * Reads the dump at the start of {@code file}, and returns the offset at which it ends. A {@link
   * RdbSurveyor} gets the values' sizes in place of their content.
   */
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
    input.readBytes(text, HEADER_BYTES, true);
    String header = new String(text.copy(), ISO_8859_1);
    boolean survey = surveyor != null;
    valkey = survey && header.startsWith(Format.VALKEY_MAGIC);
    String magic = valkey ? Format.VALKEY_MAGIC : Format.MAGIC;
    if (!header.matches(magic + "[0-9]+")) {
      throw new RdbException("Not a Redis dump: wrong signature", 0);
    }
    int version = Integer.parseInt(header.substring(magic.length()));
    int newest =
        valkey
            ? Format.NEWEST_VALKEY_VERSION
            : survey ? Format.NEWEST_REDIS_VERSION : Format.VERSION;
    if (version < 1 || version > newest) {
      throw new RdbException(
          "Unsupported format version " + version + " (the newest is " + newest + ")",
          magic.length());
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
      case Format.SLOT_SIZES -> input.skipNumbers(3);
      case Format.MODULE_DATA, Format.KEY_DATA_OR_SLOT_IMPORT -> skipForeignData(code, start);
      default -> key(valkey ? RdbType.ofValkey(code, start) : RdbType.of(code, start), start);
    }
    return true;
  }

  /** A survey can do without it; a server that loads the file cannot. */
  private void skipForeignData(int code, long start) throws IOException {
    if (surveyor == null) {
      throw new RdbException("Unsupported module data", start);
    }
    if (code == Format.MODULE_DATA) {
      input.skipNumbers(1);
      sizer.skipModuleFields();
    } else if (valkey) {
      input.skipString();
      for (long ranges = input.readLength(); ranges > 0; ranges--) {
        input.skipNumbers(2);
      }
    } else {
      for (long classes = input.readLength(); classes > 0; classes--) {
        input.skip(Integer.BYTES);
        sizer.skipModuleFields();
      }
    }
  }

  private void key(RdbType type, long start) throws IOException {
    input.readString(name);
    RdbKey key = new RdbKey(database, name, type, expiresAtMillis, idleSeconds, frequency, start);
    if (surveyor != null) {
      surveyor.key(key, sizer.measure(type));
    } else {
      values.read(type, visitor.key(key));
    }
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
