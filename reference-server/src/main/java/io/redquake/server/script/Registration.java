package io.redquake.server.script;

import io.redquake.server.script.lua.LuaError;
import io.redquake.server.script.lua.LuaStack;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One call of {@code redis.register_function}, with positional or with named arguments. */
final class Registration {
  static final String BAD_NAME =
      "ERR Library names can only contain letters, numbers, or underscores(_) and must be at least"
          + " one character long";

  /** Where the callback is on the stack, in both forms. */
  private static final int CALLBACK = 2;

  private final LuaStack lua;
  private final Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
  private @Nullable String name;
  private @Nullable String description;

  Registration(LuaStack lua) {
    this.lua = lua;
  }

  static boolean isValidName(String name) {
    return name.matches("\\w+");
  }

  void addTo(Map<String, Script> functions) {
    switch (lua.top()) {
      case 1 -> readNamed();
      case 2 -> {
        name = text(1, "first argument to");
        require(
            lua.type(CALLBACK) == LuaStack.FUNCTION, "second argument to %s must be a function");
      }
      default -> throw error("wrong number of arguments to %s");
    }
    if (name == null) {
      throw error("%s must get a function name argument");
    }
    require(lua.type(CALLBACK) == LuaStack.FUNCTION, "%s must get a callback argument");
    if (!isValidName(name)) {
      throw LuaError.reply(BAD_NAME);
    }
    require(!functions.containsKey(name), "Function already exists in the library");
    lua.pushCopy(CALLBACK);
    functions.put(name, new Script(name, lua.keep(), true, flags, description));
  }

  private void readNamed() {
    require(
        lua.type(1) == LuaStack.TABLE,
        "calling %s with a single argument is only applicable to Lua table (representing named"
            + " arguments).");
    lua.setTop(CALLBACK);
    for (lua.pushNil(); lua.next(1); lua.pop(1)) {
      require(lua.isString(-2), "named argument key given to %s is not a string");
      switch (lua.toText(-2).toLowerCase(Locale.ROOT)) {
        case "function_name" -> name = text(-1, "function_name argument given to");
        case "description" -> description = text(-1, "description argument given to");
        case "flags" -> readFlags();
        case "callback" -> {
          require(
              lua.type(-1) == LuaStack.FUNCTION,
              "callback argument given to %s must be a function");
          lua.pushCopy(-1);
          lua.replace(CALLBACK);
        }
        default -> throw error("unknown argument given to %s");
      }
    }
  }

  private void readFlags() {
    require(
        lua.type(-1) == LuaStack.TABLE,
        "flags argument to %s must be a table representing function flags");
    int list = lua.top();
    int position = 1;
    for (lua.getElement(list, 1); lua.type(-1) != LuaStack.NIL; lua.getElement(list, ++position)) {
      ScriptFlag flag = ScriptFlag.named(lua.toText(-1).toLowerCase(Locale.ROOT));
      if (flag == null) {
        throw error("unknown flag given");
      }
      flags.add(flag);
      lua.pop(1);
    }
    lua.pop(1);
  }

  private String text(int index, String which) {
    require(lua.isString(index), which + " %s must be a string");
    return lua.toText(index);
  }

  private static void require(boolean holds, String problem) {
    if (!holds) {
      throw error(problem);
    }
  }

  private static LuaError error(String problem) {
    return LuaError.reply("ERR " + problem.replace("%s", "redis.register_function"));
  }
}
