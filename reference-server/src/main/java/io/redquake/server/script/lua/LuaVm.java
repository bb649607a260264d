package io.redquake.server.script.lua;

import static io.redquake.server.script.lua.LuaApi.longs;
import static java.lang.invoke.MethodType.methodType;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One sandboxed Lua state. Its thread needs about 8 MB of stack: Lua nests 200 C calls of up to 9
 * KB, and then a pattern match or a table conversion.
 */
public final class LuaVm implements AutoCloseable {
  /** Where the real table of globals stays on the stack, for setting what scripts cannot. */
  public static final int GLOBALS_INDEX = 2;

  private static final int HANDLER_INDEX = 1;

  private static final int ON_RETURN = 1 << 1;
  private static final int ON_COUNT = 1 << 3;
  private static final int INSTRUCTIONS_BETWEEN_CHECKS = 100_000;
  private static final int MAX_SEARCHED_FRAMES = 16;
  private static final String SANDBOX = "=sandbox";

  private final Arena arena = Arena.ofShared();
  private final List<HostFunction> functions = new ArrayList<>();
  private final long main;
  private final LuaMemory memory;
  private final LuaStack lua;
  private final BooleanSupplier shouldStop;
  private final long dispatcher;
  private final long countHook;
  private final long chunkName;

  /** The C hook behind debug.sethook, its table of Lua hooks, and the one that raises. */
  private final long luaHook;

  private final int hookTable;
  private final int raisingHook;
  private final int pendingError;

  /** The metatable through which scripts see the globals, and those of a loading library. */
  private final int environmentMetatable;

  private final int loadingGlobals;

  private boolean stopped;
  private LuaStack.@Nullable Frame errorFrame;

  /**
   * @param chunkName how errors name the scripts' source
   * @param shouldStop asked every 100,000 instructions; true ends the running script
   * @param redisTables pushes the {@code redis} table of running scripts, then that of loading
   *     function libraries
   */
  public LuaVm(
      String chunkName,
      LongSupplier limitBytes,
      BooleanSupplier shouldStop,
      Consumer<LuaVm> redisTables) {
    // Before LuaApi needs it: a class whose initializer fails stays broken, and throws Errors.
    LuaBinary.load();
    this.shouldStop = shouldStop;
    this.chunkName = arena.allocateFrom("@" + chunkName).address();
    main = LuaApi.newState();
    try {
      MethodHandles.Lookup own = MethodHandles.lookup();
      memory = new LuaMemory(main, limitBytes, arena);
      lua = new LuaStack(main, memory, arena);
      dispatcher =
          LuaApi.upcall(
              own.bind(this, "dispatch", methodType(int.class, long.class)), "I:J", arena);
      countHook =
          LuaApi.upcall(
              own.bind(this, "onCount", methodType(void.class, long.class)), "V:J", arena);
      runSandbox(redisTables);
    } catch (ReflectiveOperationException | IOException e) {
      throw new IllegalStateException("Cannot set up Lua", e);
    }
    environmentMetatable = lua.keep();
    loadingGlobals = lua.keep();
    raisingHook = lua.keep();
    hookTable = lua.keep();
    lua.push(false);
    pendingError = lua.keep();
    luaHook = longs(LuaApi.GET_HOOK, main, 0);
    watch(main);
    memory.collect();
  }

  /** Leaves the error handler and all but the last result of sandbox.lua on the stack. */
  private void runSandbox(Consumer<LuaVm> redisTables) throws IOException {
    pushFunction(this::noteErrorPosition);
    for (String library : List.of("base", "table", "string", "math", "debug")) {
      longs(LuaApi.PUSH_CLOSURE, main, LuaApi.address("luaopen_" + library), 0);
      requireSuccess(LuaApi.protectedCall(main, 0, 0, 0));
    }
    try (InputStream source = LuaVm.class.getResourceAsStream("sandbox.lua")) {
      requireSuccess(load(source.readAllBytes(), 0, arena.allocateFrom(SANDBOX).address()));
    }
    lua.pushTable(0, 8);
    BitLibrary.push(this);
    lua.setField("bit");
    new JsonLibrary(this).push(lua);
    lua.setField("cjson");
    MessagePackLibrary.push(this);
    lua.setField("cmsgpack");
    StructLibrary.push(this);
    lua.setField("struct");
    RandomLibrary.push(this);
    lua.setField("math");
    define("takeError", this::takeError);
    redisTables.accept(this);
    requireSuccess(LuaApi.protectedCall(main, 3, 6, 0));
    // From here on, whatever is compiled sees the read-only globals.
    lua.replace(LuaStack.GLOBALS);
  }

  private void requireSuccess(int status) {
    if (status != 0) {
      throw new IllegalStateException("Cannot set up Lua: " + lua.toText(-1));
    }
  }

  public LuaStack stack() {
    return lua;
  }

  /** Adds a function to the table on top of the stack. */
  public void define(String name, HostFunction function) {
    pushFunction(function);
    lua.setField(name);
  }

  private void pushFunction(HostFunction function) {
    lua.pushPointer(register(function));
    closeOver(1);
  }

  int register(HostFunction function) {
    functions.add(function);
    return functions.size() - 1;
  }

  /** Makes a function of the values on top, of which the first is a registered number. */
  void closeOver(int upvalues) {
    longs(LuaApi.PUSH_CLOSURE, lua.state, dispatcher, upvalues);
  }

  /** Pushes the function that {@code source} makes from {@code offset} on, or else the error. */
  public boolean compile(byte[] source, int offset) {
    if (offset < source.length && source[offset] == 0x1b) {
      lua.push("binary chunks are not allowed");
      return false;
    }
    // Compiled code takes several times the room of its source.
    memory.require(4L * source.length);
    return load(source, offset, chunkName) == 0;
  }

  private int load(byte[] source, int offset, long name) {
    MemorySegment text = MemorySegment.ofArray(source).asSlice(offset);
    return LuaApi.bytes(LuaApi.LOAD, main, text, text.byteSize(), name);
  }

  /**
   * Calls the function that lies under {@code arguments} values. Leaves its result, or with false
   * its error, on the stack.
   */
  public boolean call(int arguments) {
    errorFrame = null;
    stopped = false;
    memory.enterLua();
    int status = LuaApi.protectedCall(main, arguments, 1, HANDLER_INDEX);
    memory.leaveLua();
    if (status != 0) {
      memory.freeze(false);
      watch(main);
    }
    return status == 0;
  }

  /** Whether {@code shouldStop} ended the last call. Its error value then means nothing. */
  public boolean wasStopped() {
    return stopped;
  }

  /** The source and line at which the last call failed, such as {@code @user_script:1}. */
  public @Nullable String errorPosition() {
    return errorFrame == null ? null : errorFrame.source() + ":" + errorFrame.line();
  }

  /** The error on top as text. One from inside the sandbox's wrappers names the script's line. */
  public String errorText() {
    if (!lua.isString(-1)) {
      return lua.type(-1) == LuaStack.BOOLEAN ? "" + lua.toBoolean(-1) : lua.typeName(-1);
    }
    String text = lua.toText(-1);
    if (!text.startsWith("sandbox:")) {
      return text;
    }
    return (errorFrame == null ? "" : errorFrame.position()) + text.replaceFirst("^\\S* ", "");
  }

  /** Shows scripts only what a function library may use while it loads, or everything again. */
  public void loadingLibrary(boolean loading) {
    lua.pushKept(environmentMetatable);
    if (loading) {
      lua.pushKept(loadingGlobals);
    } else {
      lua.pushCopy(GLOBALS_INDEX);
    }
    lua.setField("__index");
    lua.pop(1);
  }

  /** Drops all values above {@code top}, and their memory if enough has piled up. */
  public void tidy(int top) {
    lua.setTop(top);
    memory.collectIfDue();
  }

  public long usedBytes() {
    return memory.liveBytes();
  }

  @Override
  public void close() {
    longs(LuaApi.CLOSE, main, 0);
    arena.close();
  }

  /** The {@code lua_CFunction} behind every host function. Nothing may be thrown out of it. */
  int dispatch(long thread) {
    memory.leaveLua();
    long outer = lua.state;
    lua.state = thread;
    int results;
    try {
      results = functions.get(lua.functionNumber()).call(lua);
    } catch (RuntimeException | Error failure) {
      results = pushError(failure);
    }
    if (results == HostFunction.RAISE) {
      raiseOnReturn(thread);
      results = 0;
    }
    lua.state = outer;
    memory.enterLua();
    return results;
  }

  private int pushError(Throwable failure) {
    lua.setTop(0);
    try {
      if (failure instanceof LuaError error && error.isReply()) {
        lua.push(String.valueOf(error.getMessage()));
        lua.wrapInTable("err");
      } else {
        LuaStack.Frame caller = lua.frame(1);
        String problem = failure instanceof LuaError ? failure.getMessage() : failure.toString();
        lua.push((caller == null ? "" : caller.position()) + problem);
      }
    } catch (RuntimeException | Error noRoomForTheMessage) {
      lua.push(false);
    }
    return HostFunction.RAISE;
  }

  /** Has Lua raise the top value as soon as the Java frames are gone. */
  private void raiseOnReturn(long thread) {
    LuaApi.ints(LuaApi.RAW_SET_INDEX, thread, LuaStack.REGISTRY, pendingError);
    lua.setTop(0);
    lua.pushKept(hookTable);
    lua.pushPointer(thread);
    lua.pushKept(raisingHook);
    lua.rawSet(1);
    LuaApi.setHook(thread, luaHook, ON_RETURN, 0);
  }

  /** Called by the raising hook: takes that hook away again and returns the error. */
  private int takeError(LuaStack stack) {
    stack.pushKept(hookTable);
    stack.pushPointer(stack.state);
    stack.pushNil();
    stack.rawSet(-3);
    watch(stack.state);
    // Setting a hook restarts its count, so a loop of failing calls would never be checked.
    checkForStop(stack.state);
    stack.pushKept(pendingError);
    return 1;
  }

  private void watch(long thread) {
    LuaApi.setHook(thread, countHook, ON_COUNT, INSTRUCTIONS_BETWEEN_CHECKS);
  }

  /** The count hook. */
  void onCount(long thread) {
    memory.leaveLua();
    long outer = lua.state;
    lua.state = thread;
    checkForStop(thread);
    lua.state = outer;
    memory.enterLua();
  }

  private void checkForStop(long thread) {
    if (!stopped) {
      try {
        stopped = shouldStop.getAsBoolean();
      } catch (RuntimeException | Error failure) {
        // Thrown across C frames it would end the process.
        System.getLogger("redquake").log(System.Logger.Level.ERROR, "In a busy script", failure);
      }
      errorFrame = stopped ? scriptFrame() : errorFrame;
    }
    if (stopped) {
      // With lua_error as the hook every further instruction fails, whatever the script catches.
      LuaApi.setHook(thread, LuaApi.ERROR_FUNCTION, ON_COUNT, 1);
      LuaApi.setHook(main, LuaApi.ERROR_FUNCTION, ON_COUNT, 1);
      memory.freeze(true);
    }
  }

  /** The handler of errors that no script catches. */
  private int noteErrorPosition(LuaStack unused) {
    if (!stopped) {
      errorFrame = scriptFrame();
    }
    return 1;
  }

  private LuaStack.@Nullable Frame scriptFrame() {
    for (int level = 0; level < MAX_SEARCHED_FRAMES; level++) {
      LuaStack.Frame frame = lua.frame(level);
      if (frame == null || (frame.line() > 0 && !frame.source().equals(SANDBOX))) {
        return frame;
      }
    }
    return null;
  }
}
