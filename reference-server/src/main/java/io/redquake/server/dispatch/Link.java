package io.redquake.server.dispatch;

/** A client's connection, as commands see it. */
public interface Link {
  /** There is output that no request of this client has just caused. */
  void flushSoon();

  /**
   * Sends the output so far and then as many of these bytes as the socket takes at once, which
   * saves copying them. Returns how many that were.
   */
  int sendAhead(byte[] bytes, int offset, int length);

  /** Goes on with the requests that waited while the client was blocked. */
  void resume();

  /** Reads no more, and closes when all output has left. */
  void closeAfterReply();

  void close();

  /** As CLIENT LIST shows it. */
  String remoteAddress();

  String localAddress();

  /** Over loopback or a Unix socket. */
  boolean isLocal();

  boolean isUnixSocket();

  long unreadBytes();

  long unsentBytes();

  /** What its buffers take, used or not. */
  long heapBytes();

  long lastActiveMillis();
}
