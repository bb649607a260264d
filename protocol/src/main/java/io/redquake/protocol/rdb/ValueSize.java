package io.redquake.protocol.rdb;

/** How large a value of a dump is. A reader lends the same one for every key. */
public final class ValueSize {
  long elements;
  long bytes;
  long parts;
  String moduleType = "";

  ValueSize() {}

  /** As the type's length command counts them; 1 for a string, and 0 for a module's value. */
  public long elements() {
    return elements;
  }

  /** The uncompressed length of its strings and compact nodes. */
  public long bytes() {
    return bytes;
  }

  /**
   * How many things the server allocates for it one by one: nodes, elements outside nodes, and a
   * stream's pending entries.
   */
  public long parts() {
    return parts;
  }

  /** What TYPE answers for a module's value. */
  public String moduleType() {
    return moduleType;
  }
}
