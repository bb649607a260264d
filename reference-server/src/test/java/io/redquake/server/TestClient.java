package io.redquake.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyStream;
import io.redquake.protocol.resp.RespWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/**
 * A plain connection for tests. A reply is a String, a Long, null or a List; an error is its text
 * after a hyphen.
 */
public final class TestClient implements AutoCloseable {
  private final Socket socket;
  private final ReplyStream replies = new ReplyStream();

  public TestClient(int port) {
    try {
      socket = new Socket(InetAddress.getLoopbackAddress(), port);
      socket.setSoTimeout(60_000);
      socket.setTcpNoDelay(true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Object call(Object... words) {
    send(words);
    return read();
  }

  /** The words are separated by blanks. */
  public Object run(String command) {
    return call((Object[]) command.split(" ", -1));
  }

  public void send(Object... words) {
    sendRaw(new RespWriter().command(words).toByteArray());
  }

  public void sendRaw(String text) {
    sendRaw(text.getBytes(ISO_8859_1));
  }

  public void sendRaw(byte[] bytes) {
    try {
      socket.getOutputStream().write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends the end of input, and can still read. */
  public void finishSending() {
    try {
      socket.shutdownOutput();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Throws UncheckedIOException if the server has closed the connection. */
  public Object read() {
    try {
      return decode(replies.read(socket.getInputStream()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One field of INFO, or null. */
  public String info(String field) {
    return ((String) run("INFO all"))
        .lines()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1))
        .findFirst()
        .orElse(null);
  }

  private static Object decode(ReplyReader reply) {
    if (reply.type().isAggregate()) {
      List<Object> elements = new ArrayList<>();
      for (int left = reply.elements(); left > 0; left--) {
        elements.add(decode(reply.next()));
      }
      return elements;
    }
    String text = new String(reply.copyContent(), ISO_8859_1);
    return switch (reply.type()) {
      case NULL -> null;
      case INTEGER -> Long.valueOf(text);
      case ERROR -> "-" + text;
      default -> text;
    };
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
