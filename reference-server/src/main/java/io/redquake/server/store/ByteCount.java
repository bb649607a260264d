package io.redquake.server.store;

import org.jspecify.annotations.Nullable;

/** A number of bytes that is part of a greater one, so that the total is always at hand. */
final class ByteCount {
  private final @Nullable ByteCount whole;
  private long bytes;

  ByteCount(@Nullable ByteCount whole) {
    this.whole = whole;
  }

  long get() {
    return bytes;
  }

  void add(long change) {
    bytes += change;
    if (whole != null) {
      whole.bytes += change;
    }
  }
}
