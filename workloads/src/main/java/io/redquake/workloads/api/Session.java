package io.redquake.workloads.api;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import java.util.function.ObjLongConsumer;

/**
 * A blocking connection for all that is not load: preloading, final reads and control. For one
 * thread at a time. Every wait has a deadline, and a {@link RunException} tells of a lost
 * connection.
 */
public interface Session extends AutoCloseable {
  /** Sends commands, already encoded, without waiting for their replies. */
  void send(RespWriter commands);

  /** Waits for the next reply, which may be an error. It is valid until the next call. */
  ReplyReader receive();

  @Override
  void close();

  /** Sends one command and returns its reply, which may be an error. */
  default ReplyReader attempt(Object... command) {
    send(new RespWriter().command(command));
    return receive();
  }

  /** As {@link #attempt}, but an error reply is a {@link RunException}. */
  default ReplyReader call(Object... command) {
    ReplyReader reply = attempt(command);
    if (reply.isError()) {
      throw new RunException("The server refused " + command[0] + ": " + reply.text());
    }
    return reply;
  }

  /**
   * Pipelines {@code count} commands in windows of bounded size.
   *
   * @param command writes exactly one command for an index
   * @param onReply takes each reply, which may be an error, with its index
   */
  default void pipeline(
      long count, ObjLongConsumer<RespWriter> command, ObjLongConsumer<ReplyReader> onReply) {
    RespWriter window = new RespWriter();
    long received = 0;
    for (long sent = 0; received < count; ) {
      long earlierWindows = sent;
      window.clear();
      while (sent < count && sent - earlierWindows < 1_000 && window.size() < 256 * 1024) {
        command.accept(window, sent++);
      }
      if (window.size() > 0) {
        send(window);
      }
      // One window stays in flight, so that the server never waits for us.
      for (; received < earlierWindows; received++) {
        onReply.accept(receive(), received);
      }
    }
  }

  /** As {@link #pipeline} for commands that must all succeed, such as a preload. */
  default void load(long count, ObjLongConsumer<RespWriter> command) {
    pipeline(
        count,
        command,
        (reply, _) -> {
          if (reply.isError()) {
            throw new RunException("The server refused to load data: " + reply.text());
          }
        });
  }
}
