package io.redquake.server.net;

/**
 * A connection's unexecuted input. It is read into an array that all connections share, which stays
 * in the cache; only what is left over moves to an array of the connection's own.
 */
@SuppressWarnings("ReferenceEquality")
final class Input {
  private static final byte[] NOTHING = {};
  private static final int MAX_BYTES = Integer.MAX_VALUE - 16;
  private static final int KEPT_BYTES = 4 << 20;

  byte[] bytes = NOTHING;
  int start;
  int end;
  private byte[] own = NOTHING;

  long heapBytes() {
    return own.length;
  }

  boolean isOwn() {
    return bytes == own;
  }

  int size() {
    return end - start;
  }

  /** Much that is left over stays where it is, or each small read would copy it there and back. */
  boolean fitsShared(int count, byte[] shared) {
    return (long) size() + count <= shared.length
        && (bytes == shared || size() <= Scratch.READ_BYTES);
  }

  /** Makes room for {@code count} bytes at the end; {@code shared} may be empty. */
  void reserve(int count, byte[] shared, long wantedBytes) {
    long needed = (long) size() + count;
    if (fitsShared(count, shared)) {
      moveTo(shared);
    } else if (bytes != own || size() == 0 || count > own.length - end) {
      makeOwn(needed, wantedBytes);
    }
  }

  /** Gives up the shared array. Returns whether a large array of its own went too. */
  boolean keepRest(long wantedBytes) {
    if (size() > 0 && bytes != own) {
      makeOwn(size(), wantedBytes);
    }
    return size() == 0 && own.length > KEPT_BYTES && trim();
  }

  /** Lets go of the connection's own array, if it holds nothing. */
  boolean trim() {
    if (size() > 0 || own.length == 0) {
      return false;
    }
    own = NOTHING;
    moveTo(own);
    return true;
  }

  private void makeOwn(long needed, long wantedBytes) {
    if (needed > MAX_BYTES) {
      throw new OutOfMemoryError("A query buffer cannot hold " + needed + " bytes");
    }
    // Moving to the front must free much, or a long backlog would be moved again and again.
    if (needed > own.length || (bytes == own && size() > Math.max(start, Scratch.READ_BYTES))) {
      // What a request only announces gets no more than a multiple of what has really come.
      long capacity =
          wantedBytes >= needed ? Math.min(wantedBytes + wantedBytes / 8, 8 * needed) : 2 * needed;
      own = new byte[(int) Math.min(capacity, MAX_BYTES)];
    }
    moveTo(own);
  }

  private void moveTo(byte[] target) {
    int size = size();
    if (size > 0 && (bytes != target || start > 0)) {
      System.arraycopy(bytes, start, target, 0, size);
    }
    if (bytes != target) {
      bytes = target;
    }
    start = 0;
    end = size;
  }
}
