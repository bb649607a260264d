package io.redquake.server.script.lua;

/** Thrown by a {@link HostFunction} to raise an error in the script that called it. */
public final class LuaError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean reply;

  private LuaError(String message, boolean reply) {
    super(message, null, false, false);
    this.reply = reply;
  }

  /** Raises a string that starts with the caller's file and line, as Lua's own functions do. */
  public static LuaError of(String message) {
    return new LuaError(message, false);
  }

  /** Raises {@code {err = message}}, as the functions of the {@code redis} table do. */
  public static LuaError reply(String message) {
    return new LuaError(message, true);
  }

  public static LuaError outOfMemory() {
    return of("not enough memory");
  }

  boolean isReply() {
    return reply;
  }
}
