package io.redquake.protocol.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Linux system calls for one thread. A failure is returned as the negated error number. */
public final class Libc {
  /** The calls that are used, with their numbers on x86-64 and on 64-bit Arm. */
  public enum Call {
    CLOSE(3, 57),
    MMAP(9, 222),
    MUNMAP(11, 215),
    SOCKET(41, 198),
    SHUTDOWN(48, 210),
    SETSOCKOPT(54, 208),
    IO_URING_SETUP(425, 425),
    IO_URING_ENTER(426, 426),
    IO_URING_REGISTER(427, 427);

    private final long number;

    Call(int x86, int arm) {
      number = System.getProperty("os.arch").equals("amd64") ? x86 : arm;
    }
  }

  /** All of memory, so that an address is an offset and needs no object of its own. */
  public static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private static final Linker LINKER = Linker.nativeLinker();
  private static final MethodHandle SYSCALL =
      LINKER.downcallHandle(
          LINKER.defaultLookup().findOrThrow("syscall"),
          FunctionDescriptor.of(
              JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG,
              JAVA_LONG),
          Linker.Option.firstVariadicArg(1),
          Linker.Option.captureCallState("errno"));

  private final MemorySegment errno = Arena.ofAuto().allocate(Linker.Option.captureStateLayout());

  public long call(Call call, long a, long b, long c) {
    return call(call, a, b, c, 0, 0, 0);
  }

  public long call(Call call, long a, long b, long c, long d, long e, long f) {
    try {
      long result = (long) SYSCALL.invokeExact(errno, call.number, a, b, c, d, e, f);
      return result == -1 ? -errno.get(JAVA_INT, 0) : result;
    } catch (Throwable impossible) {
      throw new LinkageError("A system call threw", impossible);
    }
  }

  /** The system's words for a negated error number. */
  public static String describe(long result) {
    try {
      MemorySegment text = (MemorySegment) Messages.STRERROR.invokeExact((int) -result);
      return MEMORY.getString(text.address());
    } catch (Throwable impossible) {
      throw new LinkageError("strerror threw", impossible);
    }
  }

  private static final class Messages {
    static final MethodHandle STRERROR =
        LINKER.downcallHandle(
            LINKER.defaultLookup().findOrThrow("strerror"),
            FunctionDescriptor.of(ADDRESS, JAVA_INT));
  }
}
