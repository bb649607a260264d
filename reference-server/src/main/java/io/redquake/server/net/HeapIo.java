package io.redquake.server.net;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.channels.SocketChannel;

/**
 * Reads and writes a non-blocking socket straight from a Java array, where NIO copies every byte
 * through a native buffer. Worth it for large values only, and linked when the first one comes.
 *
 * <p>It needs Linux and the flags of {@code jvm.options}. Without them, and on any failure, nothing
 * is moved, and NIO's next attempt does the work or finds the reason.
 */
final class HeapIo {
  /** The size from which a saved copy outweighs a further system call. */
  static final int WORTHWHILE_BYTES = 32 * 1024;

  private static final boolean AVAILABLE =
      Object.class.getModule().isExported("sun.nio.ch", HeapIo.class.getModule())
          && System.getProperty("os.name").equals("Linux");
  private static final int MSG_MORE = 0x8000;

  private HeapIo() {}

  static int read(SocketChannel channel, byte[] bytes, int offset, int length) {
    return AVAILABLE ? Native.transfer(Native.READ, channel, bytes, offset, length, 0) : 0;
  }

  /** With {@code more}, the last packet waits for the next write. */
  static int write(SocketChannel channel, byte[] bytes, int offset, int length, boolean more) {
    return AVAILABLE
        ? Native.transfer(Native.WRITE, channel, bytes, offset, length, more ? MSG_MORE : 0)
        : 0;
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
