package io.redquake.server.script.lua;

import static io.redquake.server.script.lua.LuaApi.ints;
import static io.redquake.server.script.lua.LuaApi.longs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.LongSupplier;

/**
 * Holds a Lua state to its memory limit.
 *
 * <p>While Lua code runs, its allocator is a Java method that can refuse. That costs a crossing for
 * each block, so whenever Java is in charge Lua's own allocator is put back, and Java asks {@link
 * #require} before it builds a value. Garbage is collected between scripts for the same reason.
 */
final class LuaMemory {
  private static final int GC_COLLECT = 2;
  private static final int GC_KILOBYTES = 3;

  /** Growth up to this passes without a look at the total. */
  private static final int UNCHECKED_BYTES = 256 * 1024;

  private final long state;
  private final LongSupplier limitBytes;
  private final MemorySegment ownAllocator;
  private final long guardedAllocator;
  private long uncheckedBytes;
  private long collectAtBytes;
  private boolean frozen;

  LuaMemory(long state, LongSupplier limitBytes, Arena arena) throws ReflectiveOperationException {
    this.state = state;
    this.limitBytes = limitBytes;
    this.ownAllocator = MemorySegment.ofAddress(longs(LuaApi.GET_ALLOCATOR, state, 0));
    MethodType type =
        MethodType.methodType(long.class, long.class, long.class, long.class, long.class);
    this.guardedAllocator =
        LuaApi.upcall(MethodHandles.lookup().bind(this, "reallocate", type), "J:JJJJ", arena);
  }

  void enterLua() {
    longs(LuaApi.SET_ALLOCATOR, state, guardedAllocator, 0);
  }

  void leaveLua() {
    longs(LuaApi.SET_ALLOCATOR, state, ownAllocator.address(), 0);
  }

  /** While frozen, Lua code gets no memory: a killed script cannot start another coroutine. */
  void freeze(boolean frozenNow) {
    frozen = frozenNow;
  }

  long usedBytes() {
    return 1024L * ints(LuaApi.GC, state, GC_KILOBYTES, 0);
  }

  long limitBytes() {
    return limitBytes.getAsLong();
  }

  void require(long bytes) {
    if (!allows(bytes)) {
      throw LuaError.outOfMemory();
    }
  }

  /** Collects a little before Lua itself would, which is when the heap has doubled. */
  void collectIfDue() {
    if (usedBytes() > collectAtBytes) {
      collect();
    }
  }

  void collect() {
    ints(LuaApi.GC, state, GC_COLLECT, 0);
    collectAtBytes = usedBytes() * 15 / 8;
  }

  private boolean allows(long bytes) {
    uncheckedBytes += bytes;
    if (uncheckedBytes <= UNCHECKED_BYTES) {
      return true;
    }
    uncheckedBytes = 0;
    return usedBytes() + bytes <= limitBytes();
  }

  /** Lua's {@code lua_Alloc}. */
  long reallocate(long unusedContext, long block, long oldSize, long newSize) {
    if (newSize > oldSize && (frozen || !allows(newSize - oldSize))) {
      // So that a script which catches the error does not get the next unchecked amount.
      uncheckedBytes = UNCHECKED_BYTES;
      return 0;
    }
    return LuaApi.reallocate(ownAllocator, block, oldSize, newSize);
  }
}
