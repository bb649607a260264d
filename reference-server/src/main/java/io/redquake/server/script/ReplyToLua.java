package io.redquake.server.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.script.lua.LuaError;
import io.redquake.server.script.lua.LuaStack;

/** Turns a command's reply into the value that {@code redis.call} returns. */
final class ReplyToLua {
  /** Marks an error that the statistics have counted already, by Redis's name for the mark. */
  static final String COUNTED = "ignore_error_stats_update";

  private static final int FORMAT_BYTES = 3;

  private final ReplyReader reader = new ReplyReader();

  /** Pushes the one reply in {@code resp}, and returns whether it is an error. */
  boolean push(LuaStack lua, RespWriter resp, boolean resp3) {
    boolean error = reader.wrap(resp.buffer(), 0, resp.size()).isError();
    value(lua, resp3);
    return error;
  }

  private void value(LuaStack lua, boolean resp3) {
    switch (reader.type()) {
      case INTEGER -> lua.push((double) reader.longOr(Long.MIN_VALUE));
      case BULK -> content(lua);
      case NULL -> {
        if (resp3) {
          lua.pushNil();
        } else {
          lua.push(false);
        }
      }
      case BOOLEAN -> lua.push(reader.buffer()[reader.offset()] == 't');
      case ARRAY, PUSH -> array(lua, resp3);
      default -> tagged(lua, resp3);
    }
  }

  /** The types that Lua lacks are tables with one field, which names the type. */
  private void tagged(LuaStack lua, boolean resp3) {
    switch (reader.type()) {
      case STATUS -> content(lua).wrapInTable("ok");
      case BIG_NUMBER -> content(lua).wrapInTable("big_number");
      case DOUBLE -> {
        lua.push(reader.doubleValue());
        lua.wrapInTable("double");
      }
      case VERBATIM -> {
        content(lua).wrapInTable("string");
        lua.push(reader.buffer(), reader.offset() - FORMAT_BYTES - 1, FORMAT_BYTES);
        lua.setField("format");
        lua.wrapInTable("verbatim_string");
      }
      case MAP -> entries(lua, resp3, true).wrapInTable("map");
      case SET -> entries(lua, resp3, false).wrapInTable("set");
      default -> {
        pushError(lua, new String(reader.copyContent(), ISO_8859_1));
        lua.push(true);
        lua.setField(COUNTED);
      }
    }
  }

  /** Text without a code of its own, which is a first word, gets ERR. */
  static void pushError(LuaStack lua, String text) {
    lua.push(text.indexOf(' ') < 0 ? "ERR " + text : text);
    lua.wrapInTable("err");
  }

  private LuaStack content(LuaStack lua) {
    lua.push(reader.buffer(), reader.offset(), reader.length());
    return lua;
  }

  private void array(LuaStack lua, boolean resp3) {
    int elements = reader.elements();
    pushTable(lua, elements, 0);
    for (int position = 1; position <= elements; position++) {
      reader.next();
      value(lua, resp3);
      lua.setElement(-2, position);
    }
  }

  private LuaStack entries(LuaStack lua, boolean resp3, boolean withValues) {
    int entries = withValues ? reader.elements() / 2 : reader.elements();
    pushTable(lua, 0, 0);
    for (int i = 0; i < entries; i++) {
      reader.next();
      value(lua, resp3);
      if (withValues) {
        reader.next();
        value(lua, resp3);
      } else {
        lua.push(true);
      }
      lua.addEntry(-3);
    }
    return lua;
  }

  private static void pushTable(LuaStack lua, int elements, int fields) {
    if (!lua.hasRoomFor(8)) {
      throw LuaError.reply("ERR reached lua stack limit");
    }
    lua.pushTable(elements, fields);
  }
}
