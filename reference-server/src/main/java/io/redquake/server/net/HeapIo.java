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
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.channels.SocketChannel;

/**
 * Reads and writes a non-blocking socket straight from a Java array, where NIO copies every byte
 * through a native buffer and takes a lock for each call.
 *
 * <p>It needs Linux and the flags of {@code jvm.options}. Without them, until it is linked, and on
 * any failure, nothing is moved, and NIO's next attempt does the work or finds the reason.
 */
final class HeapIo {
  private static final int MSG_MORE = 0x8000;

  private static volatile boolean linked;

  private HeapIo() {}

  /** Linking takes a tenth of a second, for which neither the start nor a client should wait. */
  static void linkInBackground() {
    if (Object.class.getModule().isExported("sun.nio.ch", HeapIo.class.getModule())
        && System.getProperty("os.name").equals("Linux")) {
      Thread.ofPlatform().name("redquake-link").daemon().start(HeapIo::link);
    }
  }

  private static void link() {
    // A handle's first call compiles it; on a socket without a peer that call does nothing else.
    try (SocketChannel unconnected = SocketChannel.open()) {
      Native.transfer(Native.READ, unconnected, new byte[1], 0, 1, 0);
      Native.transfer(Native.WRITE, unconnected, new byte[1], 0, 1, 0);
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

  /** A closed channel's descriptor may be another client's by now. */
  private static boolean serves(SocketChannel channel) {
    return linked && channel.isOpen();
  }

  private static final class Native {
    static final MethodHandle READ = link("recv");
    static final MethodHandle WRITE = link("send");
    static final MethodHandle DESCRIPTOR = findDescriptor();

    static int transfer(
        MethodHandle function,
        SocketChannel channel,
        byte[] bytes,
        int offset,
        int length,
        int flags) {
      MemorySegment range = MemorySegment.ofArray(bytes).asSlice(offset, length);
      try {
        int descriptor = (int) DESCRIPTOR.invokeExact(channel);
        return (int)
            Math.max(0, (long) function.invokeExact(descriptor, range, (long) length, flags));
      } catch (Throwable impossible) {
        throw new LinkageError("A system call threw", impossible);
      }
    }

    private static MethodHandle link(String name) {
      Linker linker = Linker.nativeLinker();
      return linker.downcallHandle(
          linker.defaultLookup().findOrThrow(name),
          FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT),
          Linker.Option.critical(true));
    }

    private static MethodHandle findDescriptor() {
      try {
        return MethodHandles.lookup()
            .findVirtual(
                Class.forName("sun.nio.ch.SelChImpl"), "getFDVal", MethodType.methodType(int.class))
            .asType(MethodType.methodType(int.class, SocketChannel.class));
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("This JDK's channels hide their descriptors", e);
      }
    }
  }
}
