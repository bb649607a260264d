package io.redquake.server.store;

/** Sizes of Java objects, with compact headers and four-byte references. */
public final class HeapSizes {
  public static final int REFERENCE_BYTES = 4;
  private static final int ARRAY_HEADER_BYTES = 12;

  /** As G1 chooses it: a power of two that gives at most 2,048 regions, from 1 MB to 32 MB. */
  private static final long REGION_BYTES =
      Math.clamp(
          2 * Long.highestOneBit(Runtime.getRuntime().maxMemory() / 2_048 - 1), 1 << 20, 32 << 20);

  private HeapSizes() {}

  /** What an array takes whose elements add up to {@code contentBytes}. */
  public static long array(long contentBytes) {
    return (ARRAY_HEADER_BYTES + contentBytes + 7) & ~7L;
  }

  /** An array of more than half a region gets whole regions, whose rest nothing else can use. */
  static long regionRest(byte[] bytes) {
    long size = array(bytes.length);
    return size > REGION_BYTES / 2 ? -size & (REGION_BYTES - 1) : 0;
  }

  /** The length of the longest byte array that takes no more than one of {@code length}. */
  static long paddedLength(long length) {
    return array(length) - ARRAY_HEADER_BYTES;
  }
}
