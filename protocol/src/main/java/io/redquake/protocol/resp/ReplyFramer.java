package io.redquake.protocol.resp;

/**
 * Finds where a reply ends in a stream that arrives in pieces. It resumes where it stopped, so a
 * big reply is scanned once, and it counts instead of recursing, so nesting costs no stack.
 */
public final class ReplyFramer {
  public static final int INCOMPLETE = -1;

  /** The longest reply that is accepted: twice Redis's limit for one string. */
  public static final int MAX_REPLY_BYTES = 1 << 30;

  private static final int MAX_LINE_BYTES = 1 << 20;
  private static final int MIN_VALUE_BYTES = 3;

  private int scanned;
  private long valuesLeft = 1;

  /**
   * Returns the offset after the reply that begins at {@code start}, or {@link #INCOMPLETE}. The
   * caller may move the bytes between calls.
   *
   * @throws RespException if the bytes are not RESP or the reply is too long
   */
  public int findEnd(byte[] bytes, int start, int limit) {
    int at = start + scanned;
    long left = valuesLeft;
    while (left > 0 && at < limit) {
      byte type = bytes[at];
      int lineEnd = lineEnd(bytes, at, limit);
      if (lineEnd == INCOMPLETE) {
        break;
      }
      long next = lineEnd + 2L;
      long announced = 0;
      switch (type) {
        case '$', '=', '!' -> {
          long length = size(bytes, at, lineEnd);
          next += length < 0 ? 0 : length + 2;
        }
        case '*', '~', '>' -> announced = Math.max(0, size(bytes, at, lineEnd));
        case '%' -> announced = 2 * Math.max(0, size(bytes, at, lineEnd));
        case '|' -> announced = 2 * Math.max(0, size(bytes, at, lineEnd)) + 1;
        case '+', '-', ':', '_', ',', '#', '(' -> {}
        default -> throw notResp(bytes, at, limit);
      }
      if (next - start + (left - 1 + announced) * MIN_VALUE_BYTES > MAX_REPLY_BYTES) {
        throw new RespException("the reply announces more than 1 GiB");
      }
      if (next > limit) {
        break;
      }
      if (bytes[(int) next - 2] != '\r' || bytes[(int) next - 1] != '\n') {
        throw notResp(bytes, at, limit);
      }
      at = (int) next;
      left += announced - 1;
    }
    if (left == 0) {
      reset();
      return at;
    }
    if (at < limit && "$=!*~>%|+-:_,#(".indexOf(bytes[at]) < 0) {
      throw notResp(bytes, at, limit);
    }
    scanned = at - start;
    valuesLeft = left;
    return INCOMPLETE;
  }

  /** Forgets a reply that was scanned in part. */
  public void reset() {
    scanned = 0;
    valuesLeft = 1;
  }

  private static int lineEnd(byte[] bytes, int from, int limit) {
    for (int i = from + 1; i < limit - 1; i++) {
      if (bytes[i] == '\r') {
        return i;
      }
    }
    if (limit - from > MAX_LINE_BYTES) {
      throw new RespException("a line of the reply is longer than 1 MiB");
    }
    return INCOMPLETE;
  }

  private static long size(byte[] bytes, int at, int lineEnd) {
    long size = Decimals.parse(bytes, at + 1, lineEnd - at - 1, -2);
    if (size < -1) {
      throw notResp(bytes, at, lineEnd);
    }
    return Math.min(size, MAX_REPLY_BYTES);
  }

  private static RespException notResp(byte[] bytes, int at, int limit) {
    return new RespException(
        "the reply is not RESP: " + Printable.excerpt(bytes, at, limit - at, 40));
  }
}
