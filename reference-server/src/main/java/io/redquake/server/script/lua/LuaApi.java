package io.redquake.server.script.lua;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/**
 * Lua's C functions, linked when the first script arrives. Pointers travel as {@code long}.
 *
 * <p>Linking costs milliseconds for each distinct signature, so functions share a few: a result
 * that C does not have is read and ignored.
 */
final class LuaApi {
  private static final Linker LINKER = Linker.nativeLinker();
  private static final SymbolLookup LIBRARY = LuaBinary.load();

  /** All of memory, for reading what Lua points at. */
  static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  static final long ERROR_FUNCTION = address("lua_error");

  static final MethodHandle NEW_STATE = link("luaL_newstate", "J:");
  static final MethodHandle CLOSE = link("lua_close", "J:JJ");
  static final MethodHandle GET_HOOK = link("lua_gethook", "J:JJ");
  static final MethodHandle SET_HOOK = link("lua_sethook", "I:JJII");
  static final MethodHandle GET_STACK = link("lua_getstack", "J:JJJ");
  static final MethodHandle GET_INFO = link("lua_getinfo", "J:JJJ");
  static final MethodHandle GC = link("lua_gc", "I:JII");
  static final MethodHandle CHECK_STACK = link("lua_checkstack", "I:JII");
  static final MethodHandle REPLACE = link("lua_replace", "I:JII");
  static final MethodHandle IS_NUMBER = link("lua_isnumber", "I:JII");
  static final MethodHandle TO_NUMBER = link("lua_tonumber", "D:JI");
  static final MethodHandle TO_STRING = link("lua_tolstring", "J:JJJ");
  static final MethodHandle TO_USERDATA = link("lua_touserdata", "J:JJ");
  static final MethodHandle PUSH_STRING = link("lua_pushlstring", "I:JAJJ");
  static final MethodHandle PUSH_CLOSURE = link("lua_pushcclosure", "J:JJJ");
  static final MethodHandle NEW_USERDATA = link("lua_newuserdata", "J:JJ");
  static final MethodHandle CREATE_TABLE = link("lua_createtable", "I:JII");
  static final MethodHandle RAW_GET = link("lua_rawget", "I:JII");
  static final MethodHandle RAW_SET = link("lua_rawset", "I:JII");
  static final MethodHandle RAW_GET_INDEX = link("lua_rawgeti", "I:JII");
  static final MethodHandle RAW_SET_INDEX = link("lua_rawseti", "I:JII");
  static final MethodHandle NEXT = link("lua_next", "I:JII");
  static final MethodHandle REFERENCE = link("luaL_ref", "I:JII");
  static final MethodHandle RELEASE = link("luaL_unref", "I:JII");
  static final MethodHandle LOAD = link("luaL_loadbuffer", "I:JAJJ");

  /** The one call that may come back into Java, and so the one that is not "critical". */
  private static final MethodHandle PROTECTED_CALL =
      LINKER.downcallHandle(LIBRARY.findOrThrow("lua_pcall"), descriptor("I:JIII"));

  private static final MethodHandle AT_ADDRESS =
      LINKER.downcallHandle(descriptor("J:JJJJ"), Linker.Option.critical(false));

  private LuaApi() {}

  static long address(String symbol) {
    return LIBRARY.findOrThrow(symbol).address();
  }

  static long upcall(MethodHandle target, String signature, Arena arena) {
    return LINKER.upcallStub(target, descriptor(signature), arena).address();
  }

  static long newState() {
    try {
      return (long) NEW_STATE.invokeExact();
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  static int ints(MethodHandle function, long state, int first, int second) {
    try {
      return (int) function.invokeExact(state, first, second);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  static long longs(MethodHandle function, long state, long first) {
    try {
      return (long) function.invokeExact(state, first);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  static long longs(MethodHandle function, long state, long first, long second) {
    try {
      return (long) function.invokeExact(state, first, second);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  static int bytes(MethodHandle function, long state, MemorySegment bytes, long size, long name) {
    try {
      return (int) function.invokeExact(state, bytes, size, name);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  static double toNumber(long state, int index) {
    try {
      return (double) TO_NUMBER.invokeExact(state, index);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  static void setHook(long state, long hook, int mask, int count) {
    try {
      int _ = (int) SET_HOOK.invokeExact(state, hook, mask, count);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  static int protectedCall(long state, int arguments, int results, int handlerIndex) {
    try {
      return (int) PROTECTED_CALL.invokeExact(state, arguments, results, handlerIndex);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  static long reallocate(MemorySegment allocator, long block, long oldSize, long newSize) {
    try {
      return (long) AT_ADDRESS.invokeExact(allocator, 0L, block, oldSize, newSize);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  private static RuntimeException unexpected(Throwable cause) {
    return new IllegalStateException("A call into Lua failed", cause);
  }

  private static MethodHandle link(String symbol, String signature) {
    return LINKER.downcallHandle(
        LIBRARY.findOrThrow(symbol),
        descriptor(signature),
        Linker.Option.critical(signature.contains("A")));
  }

  /** From "result:parameters", in the JVM's letters; A is a Java array. */
  private static FunctionDescriptor descriptor(String signature) {
    MemoryLayout[] parameters = new MemoryLayout[signature.length() - 2];
    for (int i = 0; i < parameters.length; i++) {
      parameters[i] = layout(signature.charAt(i + 2));
    }
    return signature.charAt(0) == 'V'
        ? FunctionDescriptor.ofVoid(parameters)
        : FunctionDescriptor.of(layout(signature.charAt(0)), parameters);
  }

  private static MemoryLayout layout(char letter) {
    return switch (letter) {
      case 'I' -> JAVA_INT;
      case 'J' -> JAVA_LONG;
      case 'D' -> JAVA_DOUBLE;
      default -> ADDRESS;
    };
  }
}
