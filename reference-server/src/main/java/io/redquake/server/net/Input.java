package io.redquake.server.net;

/**
 * A connection's unexecuted input. It is read into an array that all connections share, which stays
 * in the cache; only what is left over moves to an array of the connection's own. A large word goes
 * straight there, with room at both ends, so that a SET can keep the array as its key's record.
 *
 * <p>{@code wantedBytes} is always that of {@link RequestParser#wantedBytes()}.
 */
@SuppressWarnings("ReferenceEquality")
final class Input {
  /** The size of the shared array, and so that above which a word or an array is large. */
  static final int LARGE_BYTES = 2 * Scratch.READ_BYTES;

  /** Free in a large array: for a record's header and key, and for its expiry. */
  private static final int HEAD_BYTES = 256;

  private static final int TAIL_BYTES = Long.BYTES;

  /** Read with the end of a large word, for the options that may follow it. */
  private static final int READ_AHEAD_BYTES = 128;

  /** What a request only announces gets no more than this multiple of what has really come. */
  private static final int MAX_GROWTH = 32;

  /** Large arrays grow in these steps, so that one serves the next request of about its size. */
  private static final int STEP_BYTES = 1024;

  private static final byte[] NOTHING = {};
  private static final int MAX_BYTES = Integer.MAX_VALUE - 4 * STEP_BYTES;
  private static final int KEPT_BYTES = 4 << 20;

  byte[] bytes = NOTHING;
  int start;
  int end;
  private final SpareArrays spares;
  private byte[] own = NOTHING;

  /** Its own array is one for a large word, which others can use afterwards. */
  private boolean borrowed;

  Input(SpareArrays spares) {
    this.spares = spares;
  }

  long heapBytes() {
    return own.length;
  }

  boolean isOwn() {
    return bytes == own;
  }

  int size() {
    return end - start;
  }

  /** How much the next read should ask for. */
  int readBytes(long wantedBytes) {
    if (wantedBytes <= size()) {
      return Scratch.READ_BYTES;
    }
    long trusted = Math.clamp((long) MAX_GROWTH * size(), Scratch.READ_BYTES, KEPT_BYTES);
    return (int) Math.min(wantedBytes - size() + READ_AHEAD_BYTES, trusted);
  }

  /** Whether reserving so much, before it is known to have come, wastes no memory. */
  boolean canReserveAhead(int count, byte[] shared) {
    return size() > Scratch.READ_BYTES || count > Scratch.READ_BYTES || fitsShared(count, shared);
  }

  /** Makes room for {@code count} bytes at the end; {@code shared} may be empty. */
  void reserve(int count, byte[] shared, long wantedBytes) {
    if (fitsShared(count, shared)) {
      moveTo(shared, 0);
    } else if (bytes != own || size() == 0 || count > own.length - end) {
      makeOwn((long) size() + count, wantedBytes);
    }
  }

  /** Gives up the shared array. Returns whether a large array of its own went too. */
  boolean keepRest(long wantedBytes) {
    if (size() > 0 && bytes != own) {
      makeOwn(size(), wantedBytes);
    }
    return (borrowed || own.length > KEPT_BYTES) && trim();
  }

  /** Whether the array is large, and a record's expiry would overwrite no input. */
  boolean canLend() {
    return bytes.length > LARGE_BYTES && end <= bytes.length - TAIL_BYTES;
  }

  /** Gives its array away, for one that is no longer used. */
  void exchange(byte[] unused) {
    spares.give(unused);
    own = NOTHING;
    borrowed = false;
    makeOwn(size(), 0);
  }

  /** Lets go of the connection's own array, if it holds nothing. */
  boolean trim() {
    if (size() > 0 || own.length == 0) {
      return false;
    }
    if (borrowed) {
      spares.give(own);
    }
    own = NOTHING;
    borrowed = false;
    moveTo(own, 0);
    return true;
  }

  /** Much that is left over stays where it is, or each small read would copy it there and back. */
  private boolean fitsShared(int count, byte[] shared) {
    return (long) size() + count <= shared.length
        && (bytes == shared || size() <= Scratch.READ_BYTES);
  }

  private void makeOwn(long needed, long wantedBytes) {
    if (needed > MAX_BYTES) {
      throw new OutOfMemoryError("A query buffer cannot hold " + needed + " bytes");
    }
    // Moving to the front must free much, or a long backlog would be moved again and again.
    if (needed > own.length - headBytes()
        || (bytes == own && size() > Math.max(start, Scratch.READ_BYTES))) {
      boolean large = wantedBytes > size();
      own = large ? forLargeWord(needed, wantedBytes) : new byte[lengthFor(2 * needed)];
      borrowed = large;
    }
    moveTo(own, headBytes());
  }

  private byte[] forLargeWord(long needed, long wantedBytes) {
    // The eighth keeps a request of many large words from being copied once for each.
    long least = Math.max(needed, size() + size() / 8L);
    long whole = Math.max(least, wantedBytes + READ_AHEAD_BYTES);
    byte[] spare = spares.take(lengthFor(whole));
    return spare != null
        ? spare
        : new byte[lengthFor(Math.clamp((long) MAX_GROWTH * size(), least, whole))];
  }

  private static int lengthFor(long capacity) {
    int bounded = (int) Math.min(capacity, MAX_BYTES);
    return bounded <= LARGE_BYTES
        ? bounded
        : Math.ceilDiv(HEAD_BYTES + bounded + TAIL_BYTES, STEP_BYTES) * STEP_BYTES;
  }

  private int headBytes() {
    return own.length > LARGE_BYTES ? HEAD_BYTES : 0;
  }

  private void moveTo(byte[] target, int offset) {
    int size = size();
    if (size > 0 && (bytes != target || start != offset)) {
      System.arraycopy(bytes, start, target, offset, size);
    }
    if (bytes != target) {
      bytes = target;
    }
    start = offset;
    end = offset + size;
  }
}
