package io.redquake.harness.transport;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.redquake.harness.client.Endpoint;
import io.redquake.protocol.linux.Libc;
import io.redquake.protocol.linux.Libc.Call;
import io.redquake.protocol.linux.Ring;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.UnknownHostException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Plain sockets on io_uring: one system call sends and receives for many connections. */
public final class UringTransport implements Transport, Ring.Completions {
  private static final int CONNECT = 0;
  private static final int SEND = 1;
  private static final int RECEIVE = 2;
  private static final int SOCK_STREAM_CLOEXEC = 1 | 0x80000;
  private static final int IPPROTO_TCP = 6;
  private static final int TCP_NODELAY = 1;
  private static final int SHUT_RDWR = 2;
  private static final int MAX_SEND_BYTES = 256 * 1024;

  private final Ring ring = Ring.open();
  private final Libc libc = new Libc();
  private final MemorySegment one = Arena.ofAuto().allocateFrom(JAVA_INT, 1);
  private final Queue<Runnable> earlyFailures = new ArrayDeque<>();

  /** By descriptor, which stays open, and so is not reused, until its last request completes. */
  private @Nullable UringLink[] links = new UringLink[64];

  private int openLinks;

  private UringTransport() throws IOException {}

  /** Empty on other systems, on older kernels, and where a container forbids io_uring. */
  public static Optional<Transport> open() {
    try {
      return Optional.of(new UringTransport());
    } catch (IOException unavailable) {
      return Optional.empty();
    }
  }

  @Override
  public Link connect(Endpoint endpoint, Listener listener) {
    UringLink link = new UringLink(listener);
    try {
      link.open(SocketAddresses.resolve(endpoint.address()));
    } catch (UnknownHostException e) {
      earlyFailures.add(() -> link.fail("unknown host " + e.getMessage()));
    }
    return link;
  }

  @Override
  public void poll(long timeoutNanos) {
    for (int left = earlyFailures.size(); left > 0; left--) {
      earlyFailures.remove().run();
    }
    ring.poll(timeoutNanos, this);
  }

  @Override
  public void completed(long tag, int result, boolean more) {
    UringLink link = links[(int) (tag >>> 2)];
    if (link != null) {
      link.completed((int) tag & 3, result, more);
    }
  }

  @Override
  public void close() {
    for (UringLink link : links) {
      if (link != null) {
        link.close();
      }
    }
    // The kernel must be done with our memory before it is unmapped.
    long deadlineNanos = System.nanoTime() + 1_000_000_000;
    while (openLinks > 0 && System.nanoTime() - deadlineNanos < 0) {
      ring.poll(10_000_000, this);
    }
    ring.close();
  }

  private final class UringLink implements Link {
    private final Listener listener;
    private final Queue<byte[]> waiting = new ArrayDeque<>(1);
    private int waitingOffset;
    private int socket = -1;
    private int requests;
    private boolean closed;

    /** What the kernel is reading from: first the address, and later the bytes being sent. */
    private MemorySegment outgoing = MemorySegment.NULL;

    private int sentBytes;
    private int outgoingBytes;

    UringLink(Listener listener) {
      this.listener = listener;
    }

    void open(MemorySegment address) {
      long made = libc.call(Call.SOCKET, SocketAddresses.family(address), SOCK_STREAM_CLOEXEC, 0);
      if (made < 0) {
        earlyFailures.add(() -> fail(Libc.describe(made)));
        return;
      }
      socket = (int) made;
      // A Unix socket refuses this, and does not need it.
      libc.call(Call.SETSOCKOPT, socket, IPPROTO_TCP, TCP_NODELAY, one.address(), 4, 0);
      if (socket >= links.length) {
        links = Arrays.copyOf(links, 2 * socket);
      }
      links[socket] = this;
      openLinks++;
      outgoing = address;
      ring.connect(socket, address, request(CONNECT));
    }

    @Override
    public void send(byte[] bytes, int length) {
      int taken = outgoingBytes == 0 ? stage(bytes, 0, length) : 0;
      if (taken < length) {
        waiting.add(Arrays.copyOfRange(bytes, taken, length));
      }
      if (taken > 0) {
        sendStaged();
      }
    }

    @Override
    public void close() {
      if (!closed && socket >= 0) {
        // Makes the outstanding requests complete.
        libc.call(Call.SHUTDOWN, socket, SHUT_RDWR, 0);
      }
      closed = true;
      waiting.clear();
    }

    void completed(int kind, int result, boolean more) {
      if (!more) {
        requests--;
      }
      if (!closed) {
        if (kind == RECEIVE) {
          received(result, more);
        } else if (result < 0) {
          fail(Libc.describe(result));
        } else if (kind == SEND) {
          sent(result);
        } else {
          ring.receive(socket, request(RECEIVE));
          listener.connected();
        }
      }
      if (closed && requests == 0) {
        libc.call(Call.CLOSE, socket, 0, 0);
        links[socket] = null;
        openLinks--;
      }
    }

    void fail(String reason) {
      if (!closed) {
        listener.failed(reason);
      }
    }

    private void received(int result, boolean more) {
      if (result <= 0 && result != Ring.ENOBUFS) {
        fail(result == 0 ? "closed by the server" : Libc.describe(result));
        return;
      }
      if (result == Ring.ENOBUFS) {
        ring.addBuffer();
      }
      if (!more) {
        ring.receive(socket, request(RECEIVE));
      }
      if (result > 0) {
        listener.received(ring.received(), result);
      }
    }

    private void sent(int count) {
      sentBytes += count;
      if (sentBytes == outgoingBytes) {
        sentBytes = 0;
        outgoingBytes = 0;
        stageWaiting();
      }
      if (outgoingBytes > 0) {
        sendStaged();
      }
    }

    private void stageWaiting() {
      while (!waiting.isEmpty() && outgoingBytes < MAX_SEND_BYTES) {
        byte[] next = waiting.element();
        waitingOffset += stage(next, waitingOffset, next.length - waitingOffset);
        if (waitingOffset == next.length) {
          waiting.remove();
          waitingOffset = 0;
        }
      }
    }

    /** Appends as much as fits to the outgoing bytes, while no send is under way. */
    private int stage(byte[] bytes, int offset, int length) {
      int taken = Math.min(length, MAX_SEND_BYTES - outgoingBytes);
      if (outgoingBytes + taken > outgoing.byteSize()) {
        int capacity = Math.min(MAX_SEND_BYTES, 2 * (outgoingBytes + taken));
        outgoing =
            Arena.ofAuto().allocate(capacity, 64).copyFrom(outgoing.asSlice(0, outgoingBytes));
      }
      long target = outgoing.address() + outgoingBytes;
      MemorySegment.copy(bytes, offset, Libc.MEMORY, JAVA_BYTE, target, taken);
      outgoingBytes += taken;
      return taken;
    }

    private void sendStaged() {
      ring.send(socket, outgoing.address() + sentBytes, outgoingBytes - sentBytes, request(SEND));
    }

    private long request(int kind) {
      requests++;
      return (long) socket << 2 | kind;
    }
  }
}
