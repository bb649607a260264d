package io.redquake.server.script.lua;

import static io.redquake.server.script.lua.LuaApi.ints;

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
  private static final int GC_SET_PAUSE = 6;

  /** Each collection also walks what stays, so a small heap gets this much garbage first. */
  private static final int MIN_GARBAGE_BYTES = 128 * 1024;

  private static final int QUICKLY_COLLECTED_BYTES = 1 << 20;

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
    if (ints(LuaApi.GC, state, GC_KILOBYTES, 0) != usedBytes() / 1024) {
      throw new IllegalStateException("This build of Lua has another layout than 5.1's");
    }
    this.ownAllocator = MemorySegment.ofAddress(LuaLayout.allocator(state));
    MethodType type =
        MethodType.methodType(long.class, long.class, long.class, long.class, long.class);
    this.guardedAllocator =
        LuaApi.upcall(MethodHandles.lookup().bind(this, "reallocate", type), "J:JJJJ", arena);
  }

  void enterLua() {
    LuaLayout.setAllocator(state, guardedAllocator);
  }

  void leaveLua() {
    LuaLayout.setAllocator(state, ownAllocator.address());
  }

  /** While frozen, Lua code gets no memory: a killed script cannot start another coroutine. */
  void freeze(boolean frozenNow) {
    frozen = frozenNow;
  }

  private long usedBytes() {
    return LuaLayout.usedBytes(state);
  }

  /** Without garbage, where it takes no time to get rid of that. */
  long liveBytes() {
    if (usedBytes() < QUICKLY_COLLECTED_BYTES) {
      collect();
    }
    return usedBytes();
  }

  long limitBytes() {
    return limitBytes.getAsLong();
  }

  void require(long bytes) {
    if (!allows(bytes)) {
      throw LuaError.outOfMemory();
    }
  }

  /** Collects a little before Lua itself would. */
  void collectIfDue() {
    if (usedBytes() > collectAtBytes) {
      collect();
    }
  }

  void collect() {
    ints(LuaApi.GC, state, GC_COLLECT, 0);
    long live = usedBytes();
    long garbage = Math.max(live, MIN_GARBAGE_BYTES);
    collectAtBytes = live + garbage * 3 / 4;
    // Lua's own start, as a percentage of what stays. It applies from the next collection on.
    ints(LuaApi.GC, state, GC_SET_PAUSE, (int) (100 + 100 * garbage / live));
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
