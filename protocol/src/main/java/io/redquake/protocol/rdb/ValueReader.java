package io.redquake.protocol.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.rdb.PackedEntries.Layout;
import java.io.IOException;

/** Reads a value that Redis 7.2 knows, other than a stream, and hands it on element by element. */
final class ValueReader {
  private static final int PLAIN_NODE = 1;
  private static final int PACKED_NODE = 2;

  private final RdbInput input;
  private final RdbString blob = new RdbString();
  private final RdbString first = new RdbString();
  private final RdbString second = new RdbString();

  ValueReader(RdbInput input) {
    this.input = input;
  }

  void read(RdbType type, ValueVisitor visitor) throws IOException {
    switch (type) {
      case STRING -> part(type, visitor);
      case LIST,
          SET,
          HASH,
          SORTED_SET,
          SORTED_SET_TEXT_SCORES,
          LIST_OF_ZIPLISTS,
          LIST_OF_LISTPACKS -> {
        for (long left = input.readLength(); left > 0; left--) {
          part(type, visitor);
        }
      }
      case HASH_ZIPMAP -> packed(Layout.ZIPMAP, type, visitor);
      case SET_INTSET -> packed(Layout.INTSET, type, visitor);
      case LIST_ZIPLIST, HASH_ZIPLIST, SORTED_SET_ZIPLIST -> packed(Layout.ZIPLIST, type, visitor);
      case SET_LISTPACK, HASH_LISTPACK, SORTED_SET_LISTPACK ->
          packed(Layout.LISTPACK, type, visitor);
      default -> throw new RdbException("Unsupported " + type.kind() + " value", input.offset());
    }
    visitor.end(input.offset());
  }

  /** Reads one of the things that a value's length counts. */
  private void part(RdbType type, ValueVisitor visitor) throws IOException {
    if (type == RdbType.LIST_OF_ZIPLISTS) {
      packed(Layout.ZIPLIST, type, visitor);
    } else if (type == RdbType.LIST_OF_LISTPACKS && nodeIsPacked(input)) {
      packed(Layout.LISTPACK, type, visitor);
    } else {
      input.readString(first, visitor.readsContent());
      switch (type) {
        case HASH -> {
          input.readString(second, visitor.readsContent());
          visitor.field(first, second);
        }
        case SORTED_SET ->
            visitor.scored(first, number(Double.longBitsToDouble(input.readLittleEndian(8))));
        case SORTED_SET_TEXT_SCORES -> visitor.scored(first, textScore());
        default -> visitor.element(first);
      }
    }
  }

  static boolean nodeIsPacked(RdbInput input) throws IOException {
    long container = input.readLength();
    if (container != PLAIN_NODE && container != PACKED_NODE) {
      throw new RdbException("Damaged list node", input.offset() - 1);
    }
    return container == PACKED_NODE;
  }

  private void packed(Layout layout, RdbType type, ValueVisitor visitor) throws IOException {
    long start = input.offset();
    input.readString(blob);
    PackedEntries entries = new PackedEntries(layout, blob, start);
    while (entries.next(first)) {
      switch (type.kind()) {
        case HASH -> {
          entries.partner(second);
          visitor.field(first, second);
        }
        case SORTED_SET -> {
          entries.partner(second);
          visitor.scored(first, parseScore(second));
        }
        default -> visitor.element(first);
      }
    }
  }

  private double textScore() throws IOException {
    int length = input.readByte();
    return switch (length) {
      case 253 -> number(Double.NaN);
      case 254 -> Double.POSITIVE_INFINITY;
      case 255 -> Double.NEGATIVE_INFINITY;
      default -> {
        input.readBytes(second, length, true);
        yield parseScore(second);
      }
    };
  }

  private double parseScore(RdbString digits) throws RdbException {
    String text = new String(digits.bytes(), digits.offset(), digits.length(), ISO_8859_1);
    try {
      return number(Double.parseDouble(text.replace("inf", "Infinity")));
    } catch (NumberFormatException damaged) {
      return number(Double.NaN);
    }
  }

  private double number(double score) throws RdbException {
    if (Double.isNaN(score)) {
      throw new RdbException("A score is not a number", input.offset());
    }
    return score;
  }
}
