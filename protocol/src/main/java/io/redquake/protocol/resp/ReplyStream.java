package io.redquake.protocol.resp;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Turns received bytes into whole replies. They are read where they lie; only the beginning of an
 * unfinished reply is copied, so memory grows with the bytes that came, not with those announced.
 */
public final class ReplyStream {
  private static final int KEPT_CAPACITY = 4 << 20;
  private static final int MAX_SPARE_BUFFERS = 64;
  private static final byte[] NOTHING = {};

  private final ReplyFramer framer = new ReplyFramer();
  private final ReplyReader reader = new ReplyReader();
  private final Deque<RespWriter> spareBuffers;
  private @Nullable RespWriter unfinished;
  private byte[] bytes = NOTHING;
  private int position;
  private int limit;
  private byte @Nullable [] inputChunk;

  public ReplyStream() {
    this(new ArrayDeque<>());
  }

  /** Streams of one thread can share their buffers, so that an idle one holds no memory. */
  public ReplyStream(Deque<RespWriter> spareBuffers) {
    this.spareBuffers = spareBuffers;
  }

  /** Takes the next bytes. The array must stay as it is until {@link #advance} returns false. */
  public void accept(byte[] chunk, int length) {
    bytes = unfinished == null ? chunk : unfinished.raw(chunk, 0, length).buffer();
    limit = unfinished == null ? length : unfinished.size();
    position = 0;
  }

  /**
   * Puts {@link #reply()} on the next whole reply, if there is one.
   *
   * @throws RespException if the bytes are not RESP
   */
  public boolean advance() {
    // The framer is at a reply's beginning unless the buffer begins with an unfinished one.
    int end = position > 0 || unfinished == null ? reader.wrapIfShort(bytes, position, limit) : 0;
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
      releaseBuffer();
    } else if (position > 0 || unfinished == null) {
      if (unfinished == null) {
        unfinished = spareBuffers.isEmpty() ? new RespWriter() : spareBuffers.pop();
      }
      unfinished.clear();
      unfinished.raw(bytes, position, limit - position);
    }
    bytes = unfinished == null ? NOTHING : unfinished.buffer();
    limit -= position;
    position = 0;
  }

  private void releaseBuffer() {
    if (unfinished != null && spareBuffers.size() < MAX_SPARE_BUFFERS) {
      unfinished.clearAndShrink(KEPT_CAPACITY);
      spareBuffers.push(unfinished);
    }
    unfinished = null;
  }
}
