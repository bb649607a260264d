package io.redquake.workloads.kit;

/** What data takes of a server's memory. It errs high, since it guards other people's keys. */
public final class Footprint {
  /** A list's own header and its first node, beside its key. */
  public static final int LIST_BYTES = 112;

  /** A number in a list, with its share of the nodes. */
  public static final int LISTED_NUMBER_BYTES = 12;

  /** The entries in the tables of keys and of TTLs, and the value's header. */
  private static final int KEY_BYTES = 112;

  private Footprint() {}

  /** Of one key whose name and value have so many bytes together. */
  public static long ofKey(long contentBytes) {
    return KEY_BYTES + ofContent(contentBytes);
  }

  /** An allocator's size classes lie up to a quarter apart. */
  public static long ofContent(long bytes) {
    return bytes + bytes / 4;
  }
}
