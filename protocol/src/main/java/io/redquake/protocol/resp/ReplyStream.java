package io.redquake.protocol.resp;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** Turns received bytes into whole replies. The buffer grows only with bytes that really came. */
public final class ReplyStream {
  private static final int KEPT_CAPACITY = 1 << 20;
  private static final int READ_BYTES = 16 * 1024;

  private final ReplyFramer framer = new ReplyFramer();
  private final ReplyReader reader = new ReplyReader();
  private final RespWriter received = new RespWriter(0);
  private int consumed;

  /** Makes room for received bytes and returns where in {@link #buffer()} the caller puts them. */
  public int reserve(int length) {
    int unread = received.size() - consumed;
    if (unread == 0) {
      received.clearAndShrink(KEPT_CAPACITY);
    } else if (consumed > 0) {
      System.arraycopy(buffer(), consumed, buffer(), 0, unread);
      received.truncate(unread);
    }
    consumed = 0;
    return received.reserve(length);
  }

  public byte[] buffer() {
    return received.buffer();
  }

  /**
   * Puts {@link #reply()} on the next whole reply, if there is one.
   *
   * @throws RespException if the bytes are not RESP
   */
  public boolean advance() {
    int end = framer.findEnd(buffer(), consumed, received.size());
    if (end == ReplyFramer.INCOMPLETE) {
      return false;
    }
    reader.wrap(buffer(), consumed, end);
    consumed = end;
    return true;
  }

  /** The current reply, valid until the next call on this stream. */
  public ReplyReader reply() {
    return reader;
  }

  /** Blocks until the next reply has come from {@code input}. */
  public ReplyReader read(InputStream input) throws IOException {
    while (!advance()) {
      int at = reserve(READ_BYTES);
      int count = 0;
      try {
        count = input.read(buffer(), at, READ_BYTES);
      } finally {
        received.truncate(at + Math.max(0, count));
      }
      if (count < 0) {
        throw new EOFException("the server closed the connection");
      }
    }
    return reader;
  }

  /** Forgets all that was received, for a new connection. */
  public void reset() {
    framer.reset();
    received.clearAndShrink(KEPT_CAPACITY);
    consumed = 0;
  }
}
