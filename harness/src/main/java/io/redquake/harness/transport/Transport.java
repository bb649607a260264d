package io.redquake.harness.transport;

import io.redquake.harness.client.Endpoint;

/**
 * Carries one load thread's bytes. It is made, used and closed on that thread, and calls listeners
 * only from within {@link #poll}.
 */
public interface Transport extends AutoCloseable {
  /** Begins to connect. The caller keeps the deadline. */
  Link connect(Endpoint endpoint, Listener listener);

  /** Sends what is waiting, and delivers what has happened or happens within the timeout. */
  void poll(long timeoutNanos);

  /** Whether connections are logged in by the time they are reported as connected. */
  default boolean logsIn() {
    return false;
  }

  /** Closes every link too. */
  @Override
  void close();

  /** One connection. */
  interface Link {
    /** Takes a copy of whole commands, and sends them by the next poll at the latest. */
    void send(byte[] bytes, int length);

    /** Its listener hears nothing more. */
    void close();
  }

  interface Listener {
    void connected();

    /** The array is the transport's again when this returns. */
    void received(byte[] bytes, int length);

    /** The next reply comes from another node than the one that its command was first sent to. */
    default void redirected() {}

    /** The link could not be made or has broken. The listener must close it. */
    void failed(String reason);
  }
}
