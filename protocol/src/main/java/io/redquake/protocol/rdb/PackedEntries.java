package io.redquake.protocol.rdb;

/** Steps through the entries of one of Redis's compact encodings, checking every bound. */
final class PackedEntries {
  enum Layout {
    LISTPACK,
    ZIPLIST,
    INTSET,
    ZIPMAP
  }

  private static final int END_MARK = 0xff;
  private static final int COUNT_UNKNOWN = 0xffff;
  private static final int LONG_LENGTH_MARK = 254;

  private final Layout layout;
  private final byte[] bytes;
  private final int end;
  private final long fileOffset;
  private int at;
  private long expectedEntries = -1;
  private long entries;
  private int intsetWidth;

  PackedEntries(Layout layout, RdbString blob, long fileOffset) throws RdbException {
    this.layout = layout;
    this.bytes = blob.bytes();
    this.at = blob.offset();
    this.end = at + blob.length();
    this.fileOffset = fileOffset;
    switch (layout) {
      case LISTPACK, ZIPLIST -> {
        require(unsigned(4) == blob.length());
        skip(layout == Layout.ZIPLIST ? 4 : 0);
        long count = unsigned(2);
        expectedEntries = count == COUNT_UNKNOWN ? -1 : count;
      }
      case INTSET -> {
        intsetWidth = (int) unsigned(4);
        expectedEntries = unsigned(4);
        require(intsetWidth == 2 || intsetWidth == 4 || intsetWidth == 8);
      }
      case ZIPMAP -> skip(1);
    }
  }

  /** Puts the next entry into {@code target}, a number as its digits; false after the last. */
  boolean next(RdbString target) throws RdbException {
    if (layout == Layout.INTSET ? at == end : atEndMark()) {
      require(expectedEntries < 0 || entries == expectedEntries);
      return false;
    }
    switch (layout) {
      case LISTPACK -> listpackEntry(target);
      case ZIPLIST -> ziplistEntry(target);
      case INTSET -> target.setDecimal(signed(intsetWidth));
      case ZIPMAP -> zipmapEntry(target);
    }
    entries++;
    return true;
  }

  /** As {@link #next}, for the second half of a pair. */
  void partner(RdbString target) throws RdbException {
    require(next(target));
  }

  private boolean atEndMark() throws RdbException {
    require(at < end);
    boolean mark = (bytes[at] & 0xff) == END_MARK;
    require(!mark || at == end - 1);
    return mark;
  }

  private void listpackEntry(RdbString target) throws RdbException {
    int start = at;
    int first = (int) unsigned(1);
    if (first < 0x80) {
      target.setDecimal(first);
    } else if (first < 0xc0) {
      string(target, first & 0x3f);
    } else if (first < 0xe0) {
      target.setDecimal(((long) first << 8 | unsigned(1)) << 51 >> 51);
    } else if (first < 0xf0) {
      string(target, (first & 0x0f) << 8 | unsigned(1));
    } else if (first == 0xf0) {
      string(target, unsigned(4));
    } else {
      require(first <= 0xf4);
      target.setDecimal(signed(first == 0xf4 ? 8 : first - 0xef));
    }
    skip(backLinkBytes(at - start));
  }

  /** Redis widens the back link one value early, at 16383 and not 16384, and so on. */
  private static int backLinkBytes(int entryBytes) {
    if (entryBytes < 128) {
      return 1;
    }
    return Math.ceilDiv(Long.SIZE - Long.numberOfLeadingZeros(entryBytes + 1L), 7);
  }

  private void ziplistEntry(RdbString target) throws RdbException {
    skip(unsigned(1) == LONG_LENGTH_MARK ? 4 : 0);
    int first = (int) unsigned(1);
    if (first < 0x40) {
      string(target, first);
    } else if (first < 0x80) {
      string(target, (first & 0x3f) << 8 | unsigned(1));
    } else if (first < 0xc0) {
      string(target, Integer.toUnsignedLong(Integer.reverseBytes((int) unsigned(4))));
    } else {
      target.setDecimal(
          switch (first) {
            case 0xfe -> signed(1);
            case 0xc0 -> signed(2);
            case 0xf0 -> signed(3);
            case 0xd0 -> signed(4);
            case 0xe0 -> signed(8);
            default -> {
              require(first > 0xf0 && first < 0xfe);
              yield first - 0xf1;
            }
          });
    }
  }

  private void zipmapEntry(RdbString target) throws RdbException {
    long first = unsigned(1);
    long length = first == LONG_LENGTH_MARK ? unsigned(4) : first;
    long unusedAfterValue = entries % 2 == 0 ? 0 : unsigned(1);
    string(target, length);
    skip(unusedAfterValue);
  }

  private void string(RdbString target, long length) throws RdbException {
    target.pointAt(bytes, skip(length), (int) length);
  }

  private long signed(int width) throws RdbException {
    int unusedBits = Long.SIZE - Byte.SIZE * width;
    return unsigned(width) << unusedBits >> unusedBits;
  }

  private long unsigned(int width) throws RdbException {
    int start = skip(width);
    long value = 0;
    for (int i = width - 1; i >= 0; i--) {
      value = value << 8 | (bytes[start + i] & 0xff);
    }
    return value;
  }

  /** Returns where the skipped bytes start. */
  private int skip(long count) throws RdbException {
    require(count <= end - at);
    int start = at;
    at += (int) count;
    return start;
  }

  private void require(boolean sound) throws RdbException {
    if (!sound) {
      throw new RdbException("Damaged " + layout + " value", fileOffset);
    }
  }
}
