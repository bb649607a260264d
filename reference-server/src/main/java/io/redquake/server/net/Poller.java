package io.redquake.server.net;

import io.redquake.protocol.linux.Ring;
import io.redquake.server.base.Log;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Waits for sockets: in a selector, or in {@link RingSockets} once connections have moved there.
 */
final class Poller {
  /** A move costs system calls, which a brief connection or one of mixed sizes would not repay. */
  private static final int SMALL_READS_TO_JOIN = 16;

  final Selector selector;

  /** Null until a connection first qualifies, and for good where there is no io_uring. */
  @Nullable RingSockets ring;

  private final Log log;
  private final Consumer<Connection> afterSend;
  private boolean mayOpenRing;
  private @Nullable CompletableFuture<Void> linking;

  Poller(Log log, Consumer<Connection> afterSend) {
    this.afterSend = afterSend;
    this.log = log;
    try {
      selector = Selector.open();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void allowRing() {
    mayOpenRing = Descriptors.areVisible();
  }

  /** Hands over the ready keys. With a timeout of 0 it does not wait. */
  void await(long timeoutMillis, Consumer<SelectionKey> ready) throws IOException {
    if (ring != null && ring.isInUse()) {
      if (ring.await(timeoutMillis)) {
        selector.selectNow(ready);
      }
    } else if (timeoutMillis == 0) {
      selector.selectNow(ready);
    } else {
      selector.select(ready, timeoutMillis);
    }
  }

  /** Must follow every change to the selector's keys. */
  void keysChanged() {
    if (ring != null) {
      ring.selectSoon();
    }
  }

  /** Moves a connection whose requests have been small for a while to the ring. */
  void noteRead(Connection connection, int bytes) {
    RingSeat seat = connection.seat;
    if (seat.isTaken() || connection.closing) {
      return;
    }
    seat.smallReadsInRow = bytes > RingSockets.SMALL_BYTES ? 0 : seat.smallReadsInRow + 1;
    if (seat.smallReadsInRow >= SMALL_READS_TO_JOIN) {
      seat.smallReadsInRow = 0;
      if (mayOpenRing) {
        openRingOnceLinked();
      }
      if (ring != null) {
        ring.join(connection);
      }
    }
  }

  void forget(Connection connection) {
    keysChanged();
    if (ring != null) {
      ring.leave(connection);
    }
  }

  void close() throws IOException {
    if (ring != null) {
      ring.close();
    }
    for (SelectionKey key : selector.keys()) {
      key.channel().close();
    }
    selector.close();
  }

  private void openRingOnceLinked() {
    if (linking == null) {
      linking = CompletableFuture.runAsync(Poller::link);
    } else if (linking.isDone()) {
      mayOpenRing = false;
      try {
        ring = new RingSockets(selector, afterSend);
      } catch (IOException | ReflectiveOperationException e) {
        log.write(Log.Level.VERBOSE, "Serving without io_uring: " + e.getMessage());
      }
    }
  }

  /** The first ring of a process takes a tenth of a second, for which no client should wait. */
  private static void link() {
    try (Ring first = Ring.open()) {
      first.poll(0, (_, _, _) -> {});
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
