package io.redquake.protocol.rdb;

import io.redquake.protocol.rdb.PackedEntries.Layout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Steps over a value of any {@link RdbType}, and counts its elements and bytes. */
final class ValueSizer {
  private static final int COUNT_UNKNOWN = 0xffff;
  private static final int FIRST_SPECIAL_SCORE = 253;
  private static final int TIME_BYTES = 8;
  private static final int STREAM_ID_BYTES = 16;
  private static final int MODULE_NAME_LENGTH = 9;
  private static final String MODULE_ALPHABET =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

  private final RdbInput input;
  private final ValueSize size = new ValueSize();
  private final ByteBuffer head = ByteBuffer.allocate(10).order(ByteOrder.LITTLE_ENDIAN);
  private final RdbString blob = new RdbString();
  private final RdbString entry = new RdbString();

  ValueSizer(RdbInput input) {
    this.input = input;
  }

  ValueSize measure(RdbType type) throws IOException {
    size.elements = 0;
    size.bytes = 0;
    size.parts = 0;
    switch (type) {
      case STRING -> element();
      case HASH_ZIPMAP -> packed(Layout.ZIPMAP, 2);
      case SET_INTSET -> packed(Layout.INTSET, 1);
      case LIST_ZIPLIST -> packed(Layout.ZIPLIST, 1);
      case HASH_ZIPLIST, SORTED_SET_ZIPLIST -> packed(Layout.ZIPLIST, 2);
      case SET_LISTPACK -> packed(Layout.LISTPACK, 1);
      case HASH_LISTPACK, SORTED_SET_LISTPACK -> packed(Layout.LISTPACK, 2);
      case EARLY_EXPIRING_HASH_LISTPACK, EXPIRING_HASH_LISTPACK -> {
        input.skip(type == RdbType.EXPIRING_HASH_LISTPACK ? TIME_BYTES : 0);
        packed(Layout.LISTPACK, 3);
      }
      case STREAM_1 -> stream(1);
      case STREAM_2 -> stream(2);
      case STREAM_3 -> stream(3);
      case STREAM_4 -> stream(4);
      case STREAM_5 -> stream(5);
      case ARRAY -> array();
      case MODULE -> module();
      case EARLY_MODULE ->
          throw new RdbException("Unsupported value of a 4.0 release candidate", input.offset());
      default -> {
        input.skip(type == RdbType.EXPIRING_HASH ? TIME_BYTES : 0);
        for (long left = input.readLength(); left > 0; left--) {
          part(type);
        }
      }
    }
    return size;
  }

  /** Steps over a module's typed fields, up to the mark that ends them. */
  void skipModuleFields() throws IOException {
    for (long kind = input.readLength(); kind != 0; kind = input.readLength()) {
      switch (Math.clamp(kind, 0, Byte.MAX_VALUE)) {
        case 1, 2 -> input.skipNumbers(1);
        case 3 -> input.skip(Float.BYTES);
        case 4 -> input.skip(Double.BYTES);
        case 5 -> size.bytes += input.skipString();
        default -> throw new RdbException("Damaged module data", input.offset() - 1);
      }
    }
  }

  private void part(RdbType type) throws IOException {
    switch (type) {
      case LIST_OF_ZIPLISTS -> packed(Layout.ZIPLIST, 1);
      case LIST_OF_LISTPACKS -> {
        if (ValueReader.nodeIsPacked(input)) {
          packed(Layout.LISTPACK, 1);
        } else {
          element();
        }
      }
      case HASH, EARLY_EXPIRING_HASH, EXPIRING_HASH, VALKEY_EXPIRING_HASH -> {
        boolean timeComesLast = type == RdbType.VALKEY_EXPIRING_HASH;
        input.skipNumbers(type == RdbType.HASH || timeComesLast ? 0 : 1);
        element();
        size.bytes += input.skipString();
        input.skip(timeComesLast ? TIME_BYTES : 0);
      }
      case SORTED_SET -> {
        element();
        input.skip(Double.BYTES);
      }
      case SORTED_SET_TEXT_SCORES -> {
        element();
        int length = input.readByte();
        input.skip(length < FIRST_SPECIAL_SCORE ? length : 0);
      }
      default -> element();
    }
  }

  private void element() throws IOException {
    size.bytes += input.skipString();
    size.elements++;
    size.parts++;
  }

  /** A compact node's header has its count, so the rest need not even be decompressed. */
  private void packed(Layout layout, int entriesPerElement) throws IOException {
    long start = input.offset();
    input.peekString(head.array());
    long entries =
        switch (layout) {
          case LISTPACK -> head.getChar(4);
          case ZIPLIST -> head.getChar(8);
          case INTSET -> Integer.toUnsignedLong(head.getInt(4));
          case ZIPMAP -> COUNT_UNKNOWN;
        };
    boolean counted = layout == Layout.INTSET || entries != COUNT_UNKNOWN;
    input.readString(blob, !counted);
    if (!counted) {
      PackedEntries all = new PackedEntries(layout, blob, start);
      entries = 0;
      while (all.next(entry)) {
        entries++;
      }
    }
    size.elements += entries / entriesPerElement;
    size.bytes += blob.length();
    size.parts++;
  }

  private void stream(int revision) throws IOException {
    for (long nodes = input.readLength(); nodes > 0; nodes--) {
      input.skipString();
      size.bytes += input.skipString();
      size.parts++;
    }
    size.elements = input.readLength();
    // The last id; then the first id, the highest deleted id and the count of all entries ever.
    input.skipNumbers(revision >= 2 ? 7 : 2);
    for (long groups = input.readLength(); groups > 0; groups--) {
      consumerGroup(revision);
    }
    if (revision >= 4) {
      idempotentProducers();
    }
  }

  private void consumerGroup(int revision) throws IOException {
    input.skipString();
    input.skipNumbers(revision >= 2 ? 3 : 2);
    for (long pending = input.readLength(); pending > 0; pending--) {
      input.skip(STREAM_ID_BYTES + TIME_BYTES);
      input.skipNumbers(1);
      size.parts++;
    }
    for (long consumers = input.readLength(); consumers > 0; consumers--) {
      size.bytes += input.skipString();
      input.skip(revision >= 3 ? 2 * TIME_BYTES : TIME_BYTES);
      skipStreamIds();
    }
    if (revision >= 5) {
      // The entries that XNACK gave back.
      skipStreamIds();
    }
  }

  private void skipStreamIds() throws IOException {
    for (long ids = input.readLength(); ids > 0; ids--) {
      input.skip(STREAM_ID_BYTES);
    }
  }

  private void idempotentProducers() throws IOException {
    input.skipNumbers(2);
    for (long producers = input.readLength(); producers > 0; producers--) {
      input.skipString();
      for (long ids = input.readLength(); ids > 0; ids--) {
        size.bytes += input.skipString();
        input.skipNumbers(2);
      }
    }
    input.skipNumbers(2);
  }

  private void array() throws IOException {
    size.elements = input.readLength();
    size.parts = size.elements;
    boolean hasInsertIndex = input.readLength() != 0;
    input.skipNumbers(hasInsertIndex ? 1 : 0);
    for (long left = size.elements; left > 0; left--) {
      input.skipNumbers(1);
      switch (input.readByte()) {
        case 0, 3 -> size.bytes += input.skipString();
        case 1, 2 -> input.skip(Long.BYTES);
        default -> throw new RdbException("Damaged array element", input.offset() - 1);
      }
    }
  }

  /** A module's id holds nine letters of six bits each, and then ten bits of version. */
  private void module() throws IOException {
    long id = input.readNumber();
    char[] name = new char[MODULE_NAME_LENGTH];
    for (int i = 0; i < name.length; i++) {
      name[i] = MODULE_ALPHABET.charAt((int) (id >>> (Long.SIZE - 6 * (i + 1))) & 63);
    }
    size.moduleType = new String(name);
    long start = input.offset();
    skipModuleFields();
    // Numbers may be most of it, and strings may have been compressed.
    size.bytes = Math.max(size.bytes, input.offset() - start);
  }
}
