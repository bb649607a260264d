package io.redquake.protocol.linux;

import static io.redquake.protocol.linux.Libc.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.redquake.protocol.linux.Libc.Call;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * An io_uring for one thread, with a pool of receive buffers. Numbers and offsets are those of
 * {@code linux/io_uring.h}; it needs Linux 6.1.
 */
public final class Ring implements AutoCloseable {
  /** Takes a finished request. */
  public interface Completions {
    /**
     * One completion.
     *
     * @param result a count of bytes, or a negated error number
     * @param more whether the same request will complete again
     */
    void completed(long tag, int result, boolean more);
  }

  /** The result of a receive that found no free buffer: see {@link #addBuffer}. */
  public static final int ENOBUFS = -105;

  private static final int SUBMISSIONS = 256;
  private static final int COMPLETIONS = 4096;
  private static final int FIRST_BUFFERS = 32;
  private static final int BUFFERS = 2048;
  private static final int BUFFER_BYTES = 16 * 1024;
  private static final int SUBMISSION_BYTES = 64;
  private static final int COMPLETION_BYTES = 16;
  private static final int BUFFER_ENTRY_BYTES = 16;

  private static final int SETUP_CQSIZE = 1 << 3;
  private static final int SETUP_SUBMIT_ALL = 1 << 7;
  private static final int SETUP_SINGLE_ISSUER = 1 << 12;
  private static final int SETUP_DEFER_TASKRUN = 1 << 13;
  private static final int ENTER_GETEVENTS = 1;
  private static final int ENTER_EXT_ARG = 1 << 3;
  private static final int ENTER_NO_IOWAIT = 1 << 7;
  private static final int FEATURE_NO_IOWAIT = 1 << 17;
  private static final int REGISTER_PBUF_RING = 22;
  private static final long OFFSET_SQES = 0x1000_0000L;
  private static final int OP_POLL_ADD = 6;
  private static final int OP_ASYNC_CANCEL = 14;
  private static final int OP_CONNECT = 16;
  private static final int OP_SEND = 26;
  private static final int OP_RECV = 27;
  private static final int SQE_BUFFER_SELECT = 1 << 5;
  private static final int SQE_SKIP_SUCCESS = 1 << 6;
  private static final int RECV_MULTISHOT = 1 << 1;
  private static final int CQE_BUFFER = 1;
  private static final int CQE_MORE = 1 << 1;
  private static final int POLLIN = 1;
  private static final int MSG_DONTWAIT = 0x40;
  private static final int MSG_WAITALL = 0x100;
  private static final int MSG_NOSIGNAL = 0x4000;
  private static final int READ_WRITE = 3;
  private static final int MAP_SHARED = 1;
  private static final int MAP_PRIVATE_ANONYMOUS = 0x22;
  private static final int EINTR = -4;
  private static final int EAGAIN = -11;
  private static final int EBUSY = -16;
  private static final int ETIME = -62;

  private record Mapping(long address, long bytes) {}

  private final Libc libc = new Libc();
  private final List<Mapping> mappings = new ArrayList<>();
  private final byte[] received = new byte[BUFFER_BYTES];
  private final int waitFlags;
  private final long submissions;
  private final long submissionTailAt;
  private final long completions;
  private final long completionHeadAt;
  private final long completionTailAt;
  private final long bufferEntries;
  private final long buffers;
  private final long waitArgument;
  private final long waitTimeout;
  private long descriptor = -1;
  private int submissionTail;
  private int unsubmitted;
  private int bufferTail;
  private int buffersInUse;

  /** Fails on other systems, on older kernels, and where a container forbids io_uring. */
  public static Ring open() throws IOException {
    if (!System.getProperty("os.name").equals("Linux")
        || !Set.of("amd64", "aarch64").contains(System.getProperty("os.arch"))) {
      throw new IOException("io_uring needs 64-bit Linux");
    }
    return new Ring();
  }

  private Ring() throws IOException {
    try {
      long parameters = map(4096, MAP_PRIVATE_ANONYMOUS, -1, 0);
      putInt(parameters + 4, COMPLETIONS);
      putInt(
          parameters + 8,
          SETUP_CQSIZE | SETUP_SUBMIT_ALL | SETUP_SINGLE_ISSUER | SETUP_DEFER_TASKRUN);
      descriptor = checked(libc.call(Call.IO_URING_SETUP, SUBMISSIONS, parameters, 0));
      int indexOffset = getInt(parameters + 64);
      long rings = map(indexOffset + 4L * SUBMISSIONS, MAP_SHARED, descriptor, 0);
      submissions = map(SUBMISSIONS * SUBMISSION_BYTES, MAP_SHARED, descriptor, OFFSET_SQES);
      submissionTailAt = rings + getInt(parameters + 44);
      completionHeadAt = rings + getInt(parameters + 80);
      completionTailAt = rings + getInt(parameters + 84);
      completions = rings + getInt(parameters + 100);
      for (int i = 0; i < SUBMISSIONS; i++) {
        putInt(rings + indexOffset + 4L * i, i);
      }

      // Without the last flag, a thread that waits for a socket shows as waiting for a disk.
      boolean hasFlag = (getInt(parameters + 20) & FEATURE_NO_IOWAIT) != 0;
      waitFlags = ENTER_GETEVENTS | ENTER_EXT_ARG | (hasFlag ? ENTER_NO_IOWAIT : 0);
      waitArgument = parameters + 256;
      waitTimeout = parameters + 320;
      putLong(waitArgument + 16, waitTimeout);

      bufferEntries = map(BUFFERS * BUFFER_ENTRY_BYTES, MAP_PRIVATE_ANONYMOUS, -1, 0);
      buffers = map(BUFFERS * BUFFER_BYTES, MAP_PRIVATE_ANONYMOUS, -1, 0);
      long registration = parameters + 512;
      putLong(registration, bufferEntries);
      putInt(registration + 8, BUFFERS);
      checked(
          libc.call(Call.IO_URING_REGISTER, descriptor, REGISTER_PBUF_RING, registration, 1, 0, 0));
    } catch (IOException e) {
      close();
      throw e;
    }
    while (buffersInUse < FIRST_BUFFERS) {
      addBuffer();
    }
  }

  /**
   * Buffers take turns, so the pool starts small enough for the cache and grows when it ran dry.
   */
  public void addBuffer() {
    if (buffersInUse < BUFFERS) {
      offerBuffer(buffersInUse++);
    }
  }

  public void connect(int socket, MemorySegment address, long tag) {
    putLong(queue(OP_CONNECT, socket, address.address(), 0, tag) + 8, address.byteSize());
  }

  public void send(int socket, long address, int length, long tag) {
    putInt(queue(OP_SEND, socket, address, length, tag) + 28, MSG_NOSIGNAL);
  }

  /**
   * Is over as soon as it is submitted. It completes only if the socket did not take everything, so
   * that it does not end the wait of the {@link #poll} that submits it.
   */
  public void sendAtOnce(int socket, long address, int length, long tag) {
    long entry = queue(OP_SEND | SQE_SKIP_SUCCESS << 8, socket, address, length, tag);
    putInt(entry + 28, MSG_NOSIGNAL | MSG_DONTWAIT | MSG_WAITALL);
  }

  /** Completes once, when the file has something to read. */
  public void awaitReadable(int file, long tag) {
    putInt(queue(OP_POLL_ADD, file, 0, 0, tag) + 28, POLLIN);
  }

  /** Makes the request with {@code targetTag} complete for the last time. */
  public void cancel(long targetTag, long tag) {
    queue(OP_ASYNC_CANCEL, -1, targetTag, 0, tag);
  }

  /** Completes for every piece that arrives, which is then in {@link #received()}. */
  public void receive(int socket, long tag) {
    queue(OP_RECV | SQE_BUFFER_SELECT << 8 | RECV_MULTISHOT << 16, socket, 0, 0, tag);
  }

  public byte[] received() {
    return received;
  }

  /**
   * Submits all that is queued and waits for a completion, in one system call. Returns false if a
   * submission or a completion may have found no room, and is left for the next call.
   */
  public boolean poll(long timeoutNanos, Completions handler) {
    putLong(waitTimeout, timeoutNanos / 1_000_000_000);
    putLong(waitTimeout + 8, timeoutNanos % 1_000_000_000);
    enter(waitFlags, (int) Math.min(1, timeoutNanos), waitArgument, 24);
    int tail = getInt(completionTailAt);
    VarHandle.acquireFence();
    boolean whole = unsubmitted == 0 && tail - getInt(completionHeadAt) < COMPLETIONS;
    for (int head = getInt(completionHeadAt); head != tail; head++) {
      long entry = completions + (long) (head & (COMPLETIONS - 1)) * COMPLETION_BYTES;
      long tag = MEMORY.get(JAVA_LONG_UNALIGNED, entry);
      int result = getInt(entry + 8);
      int flags = getInt(entry + 12);
      if ((flags & CQE_BUFFER) != 0) {
        int id = flags >>> 16;
        MemorySegment.copy(MEMORY, JAVA_BYTE, buffer(id), received, 0, Math.max(0, result));
        offerBuffer(id);
      }
      VarHandle.releaseFence();
      putInt(completionHeadAt, head + 1);
      handler.completed(tag, result, (flags & CQE_MORE) != 0);
    }
    return whole;
  }

  @Override
  public void close() {
    libc.call(Call.CLOSE, descriptor, 0, 0);
    mappings.forEach(mapping -> libc.call(Call.MUNMAP, mapping.address(), mapping.bytes(), 0));
  }

  private long queue(int codeAndFlags, int socket, long address, int length, long tag) {
    while (unsubmitted == SUBMISSIONS) {
      enter(0, 0, 0, 0);
    }
    long entry = submissions + (long) (submissionTail++ & (SUBMISSIONS - 1)) * SUBMISSION_BYTES;
    unsubmitted++;
    putInt(entry, codeAndFlags);
    putInt(entry + 4, socket);
    putLong(entry + 8, 0);
    putLong(entry + 16, address);
    putInt(entry + 24, length);
    putInt(entry + 28, 0);
    putLong(entry + 32, tag);
    return entry;
  }

  private void enter(int flags, int awaited, long argument, int argumentBytes) {
    VarHandle.releaseFence();
    putInt(submissionTailAt, submissionTail);
    long result =
        libc.call(
            Call.IO_URING_ENTER, descriptor, unsubmitted, awaited, flags, argument, argumentBytes);
    unsubmitted -= (int) Math.max(0, result);
    if (result < 0 && result != ETIME && result != EINTR && result != EAGAIN && result != EBUSY) {
      throw new IllegalStateException("io_uring failed: " + Libc.describe(result));
    }
  }

  private void offerBuffer(int id) {
    long entry = bufferEntries + (long) (bufferTail++ & (BUFFERS - 1)) * BUFFER_ENTRY_BYTES;
    putLong(entry, buffer(id));
    putInt(entry + 8, BUFFER_BYTES - colour(id));
    MEMORY.set(JAVA_SHORT_UNALIGNED, entry + 12, (short) id);
    VarHandle.releaseFence();
    MEMORY.set(JAVA_SHORT_UNALIGNED, bufferEntries + 14, (short) bufferTail);
  }

  private long buffer(int id) {
    return buffers + (long) id * BUFFER_BYTES + colour(id);
  }

  /** Staggers the buffers' beginnings, which would otherwise all share a few cache sets. */
  private static int colour(int id) {
    return (id & 63) * 64;
  }

  private long map(long bytes, int flags, long file, long offset) throws IOException {
    long address = checked(libc.call(Call.MMAP, 0, bytes, READ_WRITE, flags, file, offset));
    mappings.add(new Mapping(address, bytes));
    return address;
  }

  private static long checked(long result) throws IOException {
    if (result < 0) {
      throw new IOException(Libc.describe(result));
    }
    return result;
  }

  private static int getInt(long address) {
    return MEMORY.get(JAVA_INT_UNALIGNED, address);
  }

  private static void putInt(long address, int value) {
    MEMORY.set(JAVA_INT_UNALIGNED, address, value);
  }

  private static void putLong(long address, long value) {
    MEMORY.set(JAVA_LONG_UNALIGNED, address, value);
  }
}
