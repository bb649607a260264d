package io.redquake.server.script.lua;

import static io.redquake.server.script.lua.LuaApi.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

/**
 * Where Lua 5.1 keeps things on a 64-bit machine (its lobject.h and lstate.h). A script of four
 * commands would make over a hundred calls into C that each read or write one word; with this it
 * makes about thirty. Whatever allocates, or concerns the collector, still goes through C.
 */
final class LuaLayout {
  /** A slot is a value's bits and then its type. */
  static final int SLOT_BYTES = 16;

  private static final int SLOT_TYPE = 8;

  private static final int STATE_TOP = 16;
  private static final int STATE_BASE = 24;
  private static final int STATE_GLOBAL = 32;
  private static final int STATE_CALL = 40;
  private static final int GLOBAL_ALLOCATOR = 16;
  private static final int GLOBAL_BYTES = 120;
  private static final int CALL_FUNCTION = 8;
  private static final int CLOSURE_UPVALUES = 40;
  private static final int STRING_LENGTH = 16;
  private static final int STRING_BYTES = 24;
  private static final int TABLE_LOG_NODES = 11;
  private static final int TABLE_METATABLE = 16;
  private static final int TABLE_ARRAY = 24;
  private static final int TABLE_NODES = 32;
  private static final int TABLE_ARRAY_SIZE = 56;

  private LuaLayout() {}

  /** The first free slot. */
  static long top(long state) {
    return word(state + STATE_TOP);
  }

  static void setTop(long state, long slot) {
    MEMORY.set(JAVA_LONG_UNALIGNED, state + STATE_TOP, slot);
  }

  /** The slot of index 1. */
  static long base(long state) {
    return word(state + STATE_BASE);
  }

  static int type(long slot) {
    return MEMORY.get(JAVA_INT_UNALIGNED, slot + SLOT_TYPE);
  }

  /** A number's bits, a boolean in the low 32, or an object's address. */
  static long bits(long slot) {
    return word(slot);
  }

  /** Stacks need no write barrier: the collector visits them again before it sweeps. */
  static void push(long state, int type, long bits) {
    long slot = top(state);
    MEMORY.set(JAVA_LONG_UNALIGNED, slot, bits);
    MEMORY.set(JAVA_INT_UNALIGNED, slot + SLOT_TYPE, type);
    setTop(state, slot + SLOT_BYTES);
  }

  /** The slot of an upvalue, from 0, of the running C function. */
  static long upvalue(long state, int number) {
    long closure = bits(word(word(state + STATE_CALL) + CALL_FUNCTION));
    return closure + CLOSURE_UPVALUES + (long) SLOT_BYTES * number;
  }

  static long stringLength(long string) {
    return word(string + STRING_LENGTH);
  }

  static long stringBytes(long string) {
    return string + STRING_BYTES;
  }

  static int arraySize(long table) {
    return MEMORY.get(JAVA_INT_UNALIGNED, table + TABLE_ARRAY_SIZE);
  }

  /** The slot of a position from 1 to {@link #arraySize}. */
  static long element(long table, int position) {
    return word(table + TABLE_ARRAY) + SLOT_BYTES * (position - 1L);
  }

  /** Whether all that the table has is its array part. */
  static boolean isBareArray(long table) {
    return MEMORY.get(JAVA_BYTE, table + TABLE_LOG_NODES) == 0
        && type(word(table + TABLE_NODES)) == LuaStack.NIL
        && word(table + TABLE_METATABLE) == 0;
  }

  static long allocator(long state) {
    return word(word(state + STATE_GLOBAL) + GLOBAL_ALLOCATOR);
  }

  static void setAllocator(long state, long function) {
    MEMORY.set(JAVA_LONG_UNALIGNED, word(state + STATE_GLOBAL) + GLOBAL_ALLOCATOR, function);
  }

  static long usedBytes(long state) {
    return word(word(state + STATE_GLOBAL) + GLOBAL_BYTES);
  }

  private static long word(long address) {
    return MEMORY.get(JAVA_LONG_UNALIGNED, address);
  }
}
