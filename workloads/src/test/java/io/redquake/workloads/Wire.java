package io.redquake.workloads;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyStream;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;

/** A blocking connection to a server that a test has started. */
public final class Wire implements Session {
  private final Socket socket;
  private final ReplyStream replies = new ReplyStream();

  public Wire(int port) {
    try {
      socket = new Socket(InetAddress.getLoopbackAddress(), port);
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(60_000);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void send(RespWriter commands) {
    try {
      socket.getOutputStream().write(commands.buffer(), 0, commands.size());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public ReplyReader receive() {
    try {
      return replies.read(socket.getInputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
