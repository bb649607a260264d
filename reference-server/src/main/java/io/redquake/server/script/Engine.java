package io.redquake.server.script;

import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.script.lua.LuaError;
import io.redquake.server.script.lua.LuaStack;
import io.redquake.server.script.lua.LuaVm;

/** A Lua state that runs scripts or functions for clients. */
final class Engine implements AutoCloseable {
  /** Where the keys start in EVAL and FCALL alike, after their number. */
  static final int FIRST_KEY = 3;

  // The tables that are a script's globals KEYS and ARGV stay on the stack.
  private static final int KEYS = LuaVm.GLOBALS_INDEX + 1;
  private static final int ARGV = KEYS + 1;
  private static final int RESULT = ARGV + 1;

  private final LuaVm vm;
  private final LuaStack lua;
  private final Session session;
  private final boolean forFunctions;
  private final LuaToReply results;

  Engine(LuaVm vm, Session session, boolean forFunctions) {
    this.vm = vm;
    this.lua = vm.stack();
    this.session = session;
    this.forFunctions = forFunctions;
    this.results = new LuaToReply(lua);
    lua.setTop(ARGV);
  }

  static int keyCount(Call call, long count) {
    if (count > call.count() - FIRST_KEY) {
      throw new CommandException("ERR Number of keys can't be greater than number of args");
    }
    if (count < 0) {
      throw new CommandException("ERR Number of keys can't be negative");
    }
    return (int) count;
  }

  /** Returns the reference of the compiled code, or throws {@code failure} with Lua's reason. */
  int compile(byte[] source, int offset, String failure) {
    try {
      if (!vm.compile(source, offset)) {
        throw new CommandException(failure + lua.toText(-1));
      }
      return lua.keep();
    } catch (LuaError outOfMemory) {
      throw new CommandException(failure + outOfMemory.getMessage());
    } finally {
      vm.tidy(ARGV);
    }
  }

  void release(int reference) {
    lua.release(reference);
  }

  /** Runs the top level of a function library, and throws if that fails. */
  void runLibrary(int reference) {
    vm.loadingLibrary(true);
    try {
      lua.pushKept(reference);
      if (!vm.call(0)) {
        throw new CommandException("ERR Error registering functions: " + libraryError());
      }
    } finally {
      vm.tidy(ARGV);
      vm.loadingLibrary(false);
    }
  }

  private String libraryError() {
    if (vm.wasStopped()) {
      return "ERR FUNCTION LOAD timeout";
    }
    boolean isReply =
        lua.type(RESULT) == LuaStack.TABLE && lua.getField(RESULT, "err") == LuaStack.STRING;
    return isReply ? lua.toText(-1) : "ERR " + vm.errorText();
  }

  void run(Call call, Script script, int keys, boolean readOnly) {
    session.begin(call, script, forFunctions, readOnly);
    try {
      lua.pushKept(script.reference());
      passArguments(call, KEYS, FIRST_KEY, keys);
      passArguments(call, ARGV, FIRST_KEY + keys, call.count() - FIRST_KEY - keys);
      if (vm.call(forFunctions ? 2 : 0)) {
        results.write(RESULT, call.reply(), session.client().reply().isResp3());
      } else {
        replyWithFailure(call.reply(), script);
      }
    } catch (LuaError outOfMemory) {
      throw new CommandException("ERR " + outOfMemory.getMessage() + " script: " + script.name());
    } finally {
      vm.tidy(ARGV);
      session.end();
    }
  }

  /** A function gets the list as an argument, a script as a global. */
  private void passArguments(Call call, int global, int first, int count) {
    int table = global;
    if (forFunctions) {
      lua.pushTable(count, 0);
      table = lua.top();
    } else if (lua.type(global) != LuaStack.TABLE || lua.bareArraySize(global) != count) {
      // Otherwise the last one serves again: a script, unlike a function, has nowhere to keep it.
      lua.pushTable(count, 0);
      lua.replace(global);
      lua.push(global == KEYS ? "KEYS" : "ARGV");
      lua.pushCopy(global);
      lua.rawSet(LuaVm.GLOBALS_INDEX);
    }
    for (int i = 0; i < count; i++) {
      lua.push(call.buffer(), call.offset(first + i), call.length(first + i));
      lua.setElement(table, i + 1);
    }
  }

  private void replyWithFailure(Reply reply, Script script) {
    String position = vm.errorPosition();
    String suffix =
        " script: " + script.name() + (position == null ? "" : ", on " + position) + ".";
    if (vm.wasStopped()) {
      reply.error("ERR Script killed by user with SCRIPT KILL..." + suffix);
    } else if (lua.type(RESULT) == LuaStack.TABLE) {
      results.writeError(RESULT, reply, suffix);
    } else {
      reply.error("ERR " + vm.errorText() + suffix);
    }
  }

  long usedBytes() {
    return vm.usedBytes();
  }

  @Override
  public void close() {
    vm.close();
  }
}
