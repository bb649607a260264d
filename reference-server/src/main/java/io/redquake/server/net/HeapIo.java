package io.redquake.server.net;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.channels.SocketChannel;

/**
 * Reads and writes a non-blocking socket straight from a Java array, where NIO copies every byte
 * through a native buffer and takes a lock for each call. It also sets an option that NIO lacks.
 *
 * <p>It needs Linux and the flags of {@code jvm.options}. Without them, until it is linked, and on
 * any failure, nothing is moved, and NIO's next attempt does the work or finds the reason.
 */
final class HeapIo {
  private static final int MSG_MORE = 0x8000;
  private static final int SOL_SOCKET = 1;
  private static final int SO_RCVLOWAT = 18;

  private static volatile boolean linked;

  private HeapIo() {}

  /** Linking takes a tenth of a second, for which neither the start nor a client should wait. */
  static void linkInBackground() {
    if (Descriptors.areVisible()) {
      Thread.ofPlatform().name("redquake-link").daemon().start(HeapIo::link);
    }
  }

  private static void link() {
    // A handle's first call compiles it; on a socket without a peer that call does nothing else.
    try (SocketChannel unconnected = SocketChannel.open()) {
      Native.transfer(Native.READ, unconnected, new byte[1], 0, 1, 0);
      Native.transfer(Native.WRITE, unconnected, new byte[1], 0, 1, 0);
      Native.setLowWaterMark(unconnected, 1);
      linked = true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static int read(SocketChannel channel, byte[] bytes, int offset, int length) {
    return serves(channel) ? Native.transfer(Native.READ, channel, bytes, offset, length, 0) : 0;
  }

  /** With {@code more}, the last packet waits for the next write. */
  static int write(SocketChannel channel, byte[] bytes, int offset, int length, boolean more) {
    return serves(channel)
        ? Native.transfer(Native.WRITE, channel, bytes, offset, length, more ? MSG_MORE : 0)
        : 0;
  }

  /** The socket counts as readable from so many bytes on, or when it is full or at its end. */
  static void setLowWaterMark(SocketChannel channel, int bytes) {
    if (serves(channel)) {
      Native.setLowWaterMark(channel, bytes);
    }
  }

  private static boolean serves(SocketChannel channel) {
    return linked && channel.isOpen();
  }

  private static final class Native {
    static final FunctionDescriptor TRANSFER =
        FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT);
    static final MethodHandle READ = link("recv", TRANSFER);
    static final MethodHandle WRITE = link("send", TRANSFER);
    static final MethodHandle SET_OPTION =
        link(
            "setsockopt",
            FunctionDescriptor.ofVoid(JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT));

    static int transfer(
        MethodHandle function,
        SocketChannel channel,
        byte[] bytes,
        int offset,
        int length,
        int flags) {
      MemorySegment range = MemorySegment.ofArray(bytes).asSlice(offset, length);
      int descriptor = Descriptors.of(channel);
      try {
        return (int)
            Math.max(0, (long) function.invokeExact(descriptor, range, (long) length, flags));
      } catch (Throwable impossible) {
        throw new LinkageError("A system call threw", impossible);
      }
    }

    static void setLowWaterMark(SocketChannel channel, int bytes) {
      MemorySegment value = MemorySegment.ofArray(new int[] {bytes});
      int descriptor = Descriptors.of(channel);
      try {
        SET_OPTION.invokeExact(descriptor, SOL_SOCKET, SO_RCVLOWAT, value, Integer.BYTES);
      } catch (Throwable impossible) {
        throw new LinkageError("A system call threw", impossible);
      }
    }

    private static MethodHandle link(String name, FunctionDescriptor type) {
      Linker linker = Linker.nativeLinker();
      return linker.downcallHandle(
          linker.defaultLookup().findOrThrow(name), type, Linker.Option.critical(true));
    }
  }
}
