package io.redquake.server.command.collection;

/** The {@code count} consecutive indexes from {@code from}. */
record Span(int from, int count) {
  static final Span EMPTY = new Span(0, 0);

  /** Both ends are included, and count from the back when negative. */
  static Span ofIndexes(long start, long stop, int size) {
    long first = Math.max(0, start < 0 ? start + size : start);
    long last = Math.min(size - 1L, stop < 0 ? stop + size : stop);
    return first > last ? EMPTY : new Span((int) first, (int) (last - first + 1));
  }

  static Span between(int from, int to) {
    return from < to ? new Span(from, to - from) : EMPTY;
  }

  /** Up to {@code count} indexes at one end of {@code size}. */
  static Span atEnd(boolean front, long count, int size) {
    int taken = (int) Math.min(count, size);
    return new Span(front ? 0 : size - taken, taken);
  }

  /** What is left after skipping {@code offset} and taking {@code limit}, or all if negative. */
  Span limit(long offset, long limit, boolean backwards) {
    if (offset < 0 || offset >= count) {
      return EMPTY;
    }
    int taken = (int) (limit < 0 ? count - offset : Math.min(limit, count - offset));
    return new Span((int) (backwards ? from + count - offset - taken : from + offset), taken);
  }

  /** The index that comes {@code n}-th in the given direction. */
  int index(int n, boolean backwards) {
    return backwards ? from + count - 1 - n : from + n;
  }
}
