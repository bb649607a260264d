package io.redquake.server.store;

/** Sizes of Java objects, with compact headers and four-byte references. */
public final class HeapSizes {
  public static final int REFERENCE_BYTES = 4;
  private static final int ARRAY_HEADER_BYTES = 12;

  private HeapSizes() {}

  /** What an array takes whose elements add up to {@code contentBytes}. */
  public static long array(long contentBytes) {
    return (ARRAY_HEADER_BYTES + contentBytes + 7) & ~7L;
  }

  /** The length of the longest byte array that takes no more than one of {@code length}. */
  static long paddedLength(long length) {
    return array(length) - ARRAY_HEADER_BYTES;
  }
}
