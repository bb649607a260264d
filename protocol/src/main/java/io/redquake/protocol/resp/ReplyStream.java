package io.redquake.protocol.resp;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns received bytes into whole replies. They are read where they lie; only the beginning of an
 * unfinished reply is copied, so memory grows with the bytes that came, not with those announced.
 */
public final class ReplyStream {
  private static final int KEPT_CAPACITY = 4 << 20;

  private final ReplyFramer framer = new ReplyFramer();
  private final ReplyReader reader = new ReplyReader();
  private final RespWriter unfinished = new RespWriter(0);
  private byte[] bytes = {};
  private int position;
  private int limit;
  private byte @Nullable [] inputChunk;

  /** Takes the next bytes. The array must stay as it is until {@link #advance} returns false. */
  public void accept(byte[] chunk, int length) {
    boolean continues = unfinished.size() > 0;
    bytes = continues ? unfinished.raw(chunk, 0, length).buffer() : chunk;
    limit = continues ? unfinished.size() : length;
    position = 0;
  }

  /**
   * Puts {@link #reply()} on the next whole reply, if there is one.
   *
   * @throws RespException if the bytes are not RESP
   */
  public boolean advance() {
    // The framer is at a reply's beginning unless the buffer begins with an unfinished one.
    int end =
        position > 0 || unfinished.size() == 0 ? reader.wrapIfShort(bytes, position, limit) : 0;
    if (end == 0) {
      return advanceByFraming();
    }
    position = end;
    return true;
  }

  private boolean advanceByFraming() {
    int end = framer.findEnd(bytes, position, limit);
    if (end == ReplyFramer.INCOMPLETE) {
      keepUnfinished();
      return false;
    }
    reader.wrap(bytes, position, end);
    position = end;
    return true;
  }

  /** The current reply, valid until the next call on this stream. */
  public ReplyReader reply() {
    return reader;
  }

  /** Blocks until the next reply has come from {@code input}. */
  public ReplyReader read(InputStream input) throws IOException {
    if (inputChunk == null) {
      inputChunk = new byte[16 * 1024];
    }
    while (!advance()) {
      int count = input.read(inputChunk);
      if (count < 0) {
        throw new EOFException("the server closed the connection");
      }
      accept(inputChunk, count);
    }
    return reader;
  }

  /** Forgets all that was received, for a new connection. */
  public void reset() {
    framer.reset();
    position = limit;
    keepUnfinished();
  }

  private void keepUnfinished() {
    if (position == limit) {
      unfinished.clearAndShrink(KEPT_CAPACITY);
    } else if (position > 0 || unfinished.size() == 0) {
      unfinished.clear();
      unfinished.raw(bytes, position, limit - position);
    }
    bytes = unfinished.buffer();
    position = 0;
    limit = unfinished.size();
  }
}
