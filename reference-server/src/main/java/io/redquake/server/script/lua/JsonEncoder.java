package io.redquake.server.script.lua;

import io.redquake.server.number.Doubles;
import java.util.HexFormat;

/** One call of {@code cjson.encode}. Strings are bytes: nothing is checked or made to be UTF-8. */
final class JsonEncoder {
  static final String ESCAPED = "\"\\/\b\t\n\f\r";
  static final String ESCAPE_LETTERS = "\"\\/btnfr";

  private final LuaStack lua;
  private final long settings;
  private final Output output;

  JsonEncoder(LuaStack lua, long settings) {
    this.lua = lua;
    this.settings = settings;
    this.output = new Output(lua);
  }

  int encode() {
    value(1, 1);
    output.push();
    return 1;
  }

  private void value(int index, int depth) {
    switch (lua.type(index)) {
      case LuaStack.STRING -> string(index);
      case LuaStack.NUMBER -> number(index);
      case LuaStack.BOOLEAN -> output.add(lua.toBoolean(index) ? "true" : "false");
      case LuaStack.TABLE -> table(index, depth);
      case LuaStack.NIL, LuaStack.POINTER -> output.add("null");
      default -> throw cannot(index, "type not supported");
    }
  }

  private void table(int table, int depth) {
    if (depth > JsonOption.ENCODE_MAX_DEPTH.in(settings) || !lua.hasRoomFor(3)) {
      throw LuaError.of("Cannot serialise, excessive nesting (" + depth + ")");
    }
    int length = arrayLength(table);
    if (length <= 0) {
      object(table, depth);
      return;
    }
    for (int i = 0; i < length; i++) {
      output.add(i == 0 ? '[' : ',');
      lua.getElement(table, i + 1);
      value(lua.top(), depth + 1);
      lua.pop(1);
    }
    output.add(']');
  }

  private int arrayLength(int table) {
    TableShape shape = TableShape.of(lua, table);
    long ratio = JsonOption.SPARSE_RATIO.in(settings);
    int last = shape.lastPosition();
    if (ratio == 0
        || last <= shape.entries() * ratio
        || last <= JsonOption.SPARSE_SAFE.in(settings)) {
      return last;
    }
    if (JsonOption.SPARSE_CONVERT.in(settings) == 0) {
      throw cannot(table, "excessively sparse array");
    }
    return -1;
  }

  private void object(int table, int depth) {
    output.add('{');
    int start = output.size();
    int key = lua.top() + 1;
    for (lua.pushNil(); lua.next(table); lua.pop(1)) {
      if (output.size() > start) {
        output.add(',');
      }
      switch (lua.type(key)) {
        case LuaStack.STRING -> string(key);
        case LuaStack.NUMBER -> {
          output.add('"');
          number(key);
          output.add('"');
        }
        default -> throw cannot(key, "table key must be a number or string");
      }
      output.add(':');
      value(key + 1, depth + 1);
    }
    output.add('}');
  }

  private void string(int index) {
    output.add('"');
    for (byte b : lua.toBytes(index)) {
      boolean control = (b >= 0 && b < ' ') || b == 0x7f;
      int escape = control || b == '"' || b == '\\' || b == '/' ? ESCAPED.indexOf(b) : -1;
      if (escape >= 0) {
        output.add('\\');
        output.add(ESCAPE_LETTERS.charAt(escape));
      } else if (control) {
        output.add("\\u00" + HexFormat.of().toHexDigits(b));
      } else {
        output.add(b);
      }
    }
    output.add('"');
  }

  private void number(int index) {
    double number = lua.toNumber(index);
    int precision = JsonOption.NUMBER_PRECISION.in(settings);
    if (!Double.isFinite(number)) {
      output.add(invalidNumber(index, number));
    } else if (precision < JsonOption.NUMBER_PRECISION.max) {
      byte[] digits = Doubles.toDigits(number, precision);
      output.add(digits, digits.length);
    } else if (number == (int) number && number != 0) {
      output.add(Integer.toString((int) number));
    } else {
      output.add(luaText(number));
    }
  }

  private String invalidNumber(int index, double number) {
    return switch (JsonOption.ENCODE_INVALID_NUMBERS.in(settings)) {
      case 0 -> throw cannot(index, "must not be NaN or Inf");
      case 1 -> Double.isNaN(number) ? "nan" : luaText(number);
      default -> "null";
    };
  }

  /** C's {@code %.14g}. */
  private String luaText(double number) {
    lua.push(number);
    String text = lua.toText(-1);
    lua.pop(1);
    return text;
  }

  private LuaError cannot(int index, String reason) {
    return LuaError.of("Cannot serialise " + lua.typeName(index) + ": " + reason);
  }
}
