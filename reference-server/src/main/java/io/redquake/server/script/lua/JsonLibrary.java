package io.redquake.server.script.lua;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The {@code cjson} table, with Lua CJSON 2.1's settings. */
final class JsonLibrary {
  private static final List<String> SWITCH_WORDS = List.of("off", "on", "null");

  private final LuaVm vm;
  private final Map<String, Integer> functions = new LinkedHashMap<>();

  JsonLibrary(LuaVm vm) {
    this.vm = vm;
    add("encode", lua -> new JsonEncoder(lua, settingsForOneArgument(lua)).encode());
    add("decode", lua -> new JsonDecoder(lua, settingsForOneArgument(lua)).decode());
    add("new", this::push);
    addSetter(
        "encode_sparse_array",
        JsonOption.SPARSE_CONVERT,
        JsonOption.SPARSE_RATIO,
        JsonOption.SPARSE_SAFE);
    addSetter("encode_max_depth", JsonOption.ENCODE_MAX_DEPTH);
    addSetter("decode_max_depth", JsonOption.DECODE_MAX_DEPTH);
    addSetter("encode_number_precision", JsonOption.NUMBER_PRECISION);
    addSetter("encode_keep_buffer", JsonOption.KEEP_BUFFER);
    addSetter("encode_invalid_numbers", JsonOption.ENCODE_INVALID_NUMBERS);
    addSetter("decode_invalid_numbers", JsonOption.DECODE_INVALID_NUMBERS);
  }

  /** Pushes a table with settings of its own. */
  int push(LuaStack lua) {
    JsonOption[] options = JsonOption.values();
    long settings = lua.pushUserdata(Integer.BYTES * options.length);
    for (JsonOption option : options) {
      option.set(settings, option.initial);
    }
    lua.pushTable(0, functions.size() + 3);
    functions.forEach((name, number) -> {
      lua.pushPointer(number);
      lua.pushCopy(-3);
      vm.closeOver(2);
      lua.setField(name);
    });
    lua.pushPointer(0);
    lua.setField("null");
    lua.push("cjson");
    lua.setField("_NAME");
    lua.push("2.1.0");
    lua.setField("_VERSION");
    lua.replace(-2);
    return 1;
  }

  private void add(String name, HostFunction function) {
    functions.put(name, vm.register(function));
  }

  /** A function that changes the options for which it gets a value, and returns them all. */
  private void addSetter(String name, JsonOption... options) {
    add(
        name,
        lua -> {
          if (lua.top() > options.length) {
            throw lua.badArgument(options.length + 1, "found too many arguments");
          }
          lua.setTop(options.length);
          long settings = lua.functionData();
          for (int i = 0; i < options.length; i++) {
            if (lua.type(i + 1) != LuaStack.NIL) {
              options[i].set(settings, parse(lua, i + 1, options[i]));
            }
            pushSetting(lua, options[i], options[i].in(settings));
          }
          return options.length;
        });
  }

  private static int parse(LuaStack lua, int argument, JsonOption option) {
    if (!option.isSwitch) {
      double number = lua.checkNumber(argument);
      if (!(number >= option.min && number <= option.max)) {
        throw lua.badArgument(1, "expected integer between " + option.min + " and " + option.max);
      }
      return (int) number;
    }
    if (lua.type(argument) == LuaStack.BOOLEAN) {
      return lua.toBoolean(argument) ? 1 : 0;
    }
    int word = SWITCH_WORDS.indexOf(lua.toText(argument));
    if (word < 0 || word > option.max) {
      throw lua.badArgument(argument, "invalid option '" + lua.toText(argument) + "'");
    }
    return word;
  }

  private static void pushSetting(LuaStack lua, JsonOption option, int value) {
    if (!option.isSwitch) {
      lua.push(value);
    } else if (value <= 1) {
      lua.push(value == 1);
    } else {
      lua.push(SWITCH_WORDS.get(value));
    }
  }

  private static long settingsForOneArgument(LuaStack lua) {
    if (lua.top() != 1) {
      throw lua.badArgument(1, "expected 1 argument");
    }
    return lua.functionData();
  }
}
