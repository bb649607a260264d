package io.redquake.protocol.rdb;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** What DUMP and FUNCTION DUMP return: records of a dump, then its version and a checksum. */
public final class Payload {
  public static final int TRAILER_BYTES = 10;
  private static final int BUFFER_BYTES = 512;

  /** Writes a payload's records. */
  public interface Content {
    void writeTo(RdbWriter writer) throws IOException;
  }

  private Payload() {}

  public static byte[] write(boolean compress, Content content) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    RdbWriter writer = new RdbWriter(bytes, compress, BUFFER_BYTES);
    try {
      content.writeTo(writer);
      writer.endPayload();
    } catch (IOException impossibleInMemory) {
      throw new UncheckedIOException(impossibleInMemory);
    }
    return bytes.toByteArray();
  }

  /** Whether the version is one that can be read and the checksum is right. */
  public static boolean isIntact(byte[] payload) {
    if (payload.length < TRAILER_BYTES) {
      return false;
    }
    ByteBuffer view = ByteBuffer.wrap(payload).order(ByteOrder.LITTLE_ENDIAN);
    int summed = payload.length - Long.BYTES;
    return view.getChar(payload.length - TRAILER_BYTES) <= Format.VERSION
        && view.getLong(summed) == Crc64.update(0, payload, 0, summed);
  }

  /** Reads an intact payload of DUMP into the visitor made for its type, and returns that. */
  public static <V extends ValueVisitor> V readValue(
      byte[] payload, Function<RdbType, V> visitorFor) throws IOException {
    RdbInput input = records(payload);
    RdbType type = RdbType.of(input.readByte(), 0);
    V visitor = visitorFor.apply(type);
    new ValueReader(input).read(type, visitor);
    return visitor;
  }

  /** The libraries' sources in an intact payload of FUNCTION DUMP. */
  public static List<byte[]> readFunctionLibraries(byte[] payload) throws IOException {
    RdbInput input = records(payload);
    List<byte[]> libraries = new ArrayList<>();
    RdbString code = new RdbString();
    while (!input.atEnd()) {
      if (input.readByte() != Format.FUNCTION) {
        throw new RdbException("given type is not a function", input.offset() - 1);
      }
      input.readString(code);
      libraries.add(code.copy());
    }
    return libraries;
  }

  private static RdbInput records(byte[] payload) {
    return new RdbInput(new ByteArrayInputStream(payload), payload.length - TRAILER_BYTES);
  }
}
