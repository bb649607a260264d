package io.redquake.server.net;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import io.redquake.protocol.linux.Libc;
import io.redquake.protocol.linux.Ring;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Receives and sends for many connections in one system call, through io_uring. That costs a copy,
 * so it is for connections with small requests and replies. All else stays with the selector, whose
 * descriptor the ring watches: listening, large transfers, full sockets, errors and the end of
 * input. Whatever ends a connection's receiving here hands it back, and the selector finds out why.
 */
final class RingSockets implements Ring.Completions, AutoCloseable {
  static final int SMALL_BYTES = 8 * 1024;

  private static final int STAGED_BYTES = 256 * 1024;
  private static final int MAX_SENDS = 128;
  private static final int EAGAIN = -11;

  /** Linux may finish as few as 20 receives in one call, however many more are ready. */
  private static final int RECEIVES_PER_CALL = 16;

  // The low bits of a tag. The others are a descriptor or, for a send, an index.
  private static final int RECEIVE = 0;
  private static final int SEND = 1;
  private static final int SELECTOR = 2;
  private static final int CANCEL = 3;
  private static final int KIND_BITS = 2;

  private final int selectorDescriptor;
  private final Ring ring;
  private final MemorySegment staged = Arena.ofAuto().allocate(STAGED_BYTES, 64);
  private final List<Connection> sending = new ArrayList<>();
  private final int[] sentBytes = new int[MAX_SENDS];
  private final Consumer<Connection> afterSend;
  private final Queue<Connection> readable = new ArrayDeque<>();
  private @Nullable Connection[] seated = new Connection[64];
  private int seatsTaken;
  private int stagedBytes;
  private int receives;
  private boolean watchingSelector;
  private boolean selectorDue;

  /** Only the thread that makes it may use it. */
  RingSockets(Selector selector, Consumer<Connection> afterSend)
      throws IOException, ReflectiveOperationException {
    this.afterSend = afterSend;
    selectorDescriptor = Descriptors.of(selector);
    ring = Ring.open();
  }

  int size() {
    return seatsTaken;
  }

  boolean isInUse() {
    return seatsTaken > 0 || !readable.isEmpty();
  }

  void join(Connection connection) {
    int descriptor = Descriptors.of(connection.channel);
    if (descriptor >= seated.length) {
      seated = Arrays.copyOf(seated, 2 * descriptor);
    }
    // The last owner of this descriptor may not have left yet.
    if (seated[descriptor] == null) {
      seated[descriptor] = connection;
      seatsTaken++;
      connection.seat.descriptor = descriptor;
      connection.updateInterest();
      ring.receive(descriptor, tag(descriptor, RECEIVE));
    }
  }

  /** More may arrive until the kernel confirms. */
  void leave(Connection connection) {
    RingSeat seat = connection.seat;
    if (seat.isTaken() && !seat.leaving) {
      seat.leaving = true;
      ring.cancel(tag(seat.descriptor, RECEIVE), CANCEL);
    }
  }

  /** A selector applies changes of interest, and closes channels, only in its next select. */
  void selectSoon() {
    selectorDue = true;
  }

  /** Sends what is queued and waits for input. Returns whether the selector must be asked too. */
  boolean await(long timeoutMillis) {
    exchange(selectorDue || !readable.isEmpty() ? 0 : timeoutMillis * 1_000_000);
    boolean due = selectorDue;
    selectorDue = false;
    return due;
  }

  int readableCount() {
    return readable.size();
  }

  /** Null if there is none, or if the next must wait for its own running command. */
  @Nullable Connection nextReadable() {
    Connection next = readable.poll();
    if (next != null && next.executing) {
      readable.add(next);
      return null;
    }
    if (next != null) {
      next.seat.queued = false;
    }
    return next;
  }

  /**
   * Returns false for output that is not for the ring. No command may run until {@link #await} or
   * {@link #finishSends} has sent it.
   */
  boolean queueSend(Connection connection) {
    long length = connection.unsentBytes();
    if (!connection.seat.isTaken() || connection.closing || length == 0 || length > SMALL_BYTES) {
      return false;
    }
    long address = staged.address() + stagedBytes;
    byte[] output = connection.client.reply().writer().buffer();
    MemorySegment.copy(
        output, connection.unsentOffset(), Libc.MEMORY, JAVA_BYTE, address, (int) length);
    stagedBytes += (int) length;
    ring.sendAtOnce(connection.seat.descriptor, address, (int) length, tag(sending.size(), SEND));
    sentBytes[sending.size()] = (int) length;
    sending.add(connection);
    if (sending.size() == MAX_SENDS || stagedBytes > STAGED_BYTES - SMALL_BYTES) {
      finishSends();
    }
    return true;
  }

  void finishSends() {
    if (!sending.isEmpty()) {
      exchange(0);
    }
  }

  @Override
  public void completed(long tag, int result, boolean more) {
    int number = (int) (tag >>> KIND_BITS);
    switch ((int) tag & ((1 << KIND_BITS) - 1)) {
      case RECEIVE -> received(number, result, more);
      case SEND -> {
        sentBytes[number] = Math.max(0, result);
        sending.get(number).broken |= result < 0 && result != EAGAIN;
      }
      case SELECTOR -> {
        watchingSelector = false;
        selectorDue = true;
      }
      default -> {}
    }
  }

  @Override
  public void close() {
    ring.close();
  }

  private void exchange(long timeoutNanos) {
    if (!watchingSelector && !selectorDue) {
      watchingSelector = true;
      ring.awaitReadable(selectorDescriptor, SELECTOR);
    }
    poll(timeoutNanos);
    // All input that is ready, so that one write of the log covers as much as it can.
    int callsLeft = seatsTaken / RECEIVES_PER_CALL;
    while (receives >= RECEIVES_PER_CALL && callsLeft-- > 0) {
      poll(0);
    }
    for (int i = 0; i < sending.size(); i++) {
      sending.get(i).sentByRing(sentBytes[i]);
      afterSend.accept(sending.get(i));
    }
    sending.clear();
    stagedBytes = 0;
  }

  /** A send is known to have been whole only once every completion has been seen. */
  private void poll(long timeoutNanos) {
    receives = 0;
    boolean whole = ring.poll(timeoutNanos, this);
    while (!whole) {
      whole = ring.poll(0, this);
    }
  }

  private void received(int descriptor, int result, boolean more) {
    Connection connection = requireNonNull(seated[descriptor]);
    receives++;
    if (result > 0 && !connection.closed) {
      keep(connection, result);
    } else if (result == Ring.ENOBUFS) {
      ring.addBuffer();
    }
    RingSeat seat = connection.seat;
    if (!more) {
      seated[descriptor] = null;
      seatsTaken--;
      seat.descriptor = RingSeat.NONE;
      seat.leaving = false;
      seat.smallReadsInRow = 0;
      connection.updateInterest();
    } else if (seat.arrived.size() > SMALL_BYTES) {
      leave(connection);
    }
  }

  private void keep(Connection connection, int length) {
    try {
      connection.seat.arrived.raw(ring.received(), 0, length);
    } catch (OutOfMemoryError e) {
      // What follows the gap must not run.
      connection.close();
    }
    if (!connection.seat.queued) {
      connection.seat.queued = true;
      readable.add(connection);
    }
  }

  private static long tag(int number, int kind) {
    return (long) number << KIND_BITS | kind;
  }
}
