package io.redquake.server.net;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/** The file descriptors behind NIO's objects, for system calls that NIO does not make. */
final class Descriptors {
  private Descriptors() {}

  /** On Linux, with the flags of {@code jvm.options}. */
  static boolean areVisible() {
    return Object.class.getModule().isOpen("sun.nio.ch", Descriptors.class.getModule())
        && System.getProperty("os.name").equals("Linux");
  }

  /** A closed channel's descriptor may be another client's by now. */
  static int of(SocketChannel channel) {
    try {
      return (int) Channels.DESCRIPTOR.invokeExact(channel);
    } catch (Throwable impossible) {
      throw new LinkageError("A getter threw", impossible);
    }
  }

  /** It is readable whenever a select would not wait. */
  static int of(Selector selector) throws ReflectiveOperationException {
    Field field = selector.getClass().getDeclaredField("epfd");
    field.setAccessible(true);
    return field.getInt(selector);
  }

  private static final class Channels {
    static final MethodHandle DESCRIPTOR = find();

    private static MethodHandle find() {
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
