package io.redquake.server.script.lua;

/** A Java function that scripts can call. Its arguments are on the stack, from index 1. */
public interface HostFunction {
  /** Returned in place of a count: raise the value on top of the stack as an error. */
  int RAISE = -1;

  /** Returns how many results it left on top of the stack. */
  int call(LuaStack lua);
}
