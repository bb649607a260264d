package io.redquake.server.script.lua;

/** The {@code cmsgpack} table: MessagePack without its binary and extension types. */
final class MessagePackLibrary {
  /** Deeper tables are packed as nil, which also ends cycles. */
  private static final int MAX_PACKED_DEPTH = 16;

  private static final int NIL = 0xc0;
  private static final int FALSE = 0xc2;
  private static final int TRUE = 0xc3;
  private static final int FLOAT = 0xca;
  private static final int DOUBLE = 0xcb;
  private static final int UNSIGNED_8 = 0xcc;
  private static final int SIGNED_8 = 0xd0;
  private static final int STRING_8 = 0xd9;
  private static final int STRING_16 = 0xda;
  private static final int ARRAY_16 = 0xdc;
  private static final int MAP_16 = 0xde;
  private static final int SHORT_MAP = 0x80;
  private static final int SHORT_ARRAY = 0x90;
  private static final int SHORT_STRING = 0xa0;

  private MessagePackLibrary() {}

  static void push(LuaVm vm) {
    LuaStack stack = vm.stack();
    stack.pushTable(0, 6);
    vm.define("pack", MessagePackLibrary::pack);
    vm.define("unpack", lua -> unpack(lua, 0, 0));
    vm.define("unpack_one", lua -> unpack(lua, 1, lua.optionalInteger(2, 0)));
    vm.define(
        "unpack_limit", lua -> unpack(lua, (long) lua.checkNumber(2), lua.optionalInteger(3, 0)));
    stack.push("cmsgpack");
    stack.setField("_NAME");
  }

  private static int pack(LuaStack lua) {
    int arguments = lua.top();
    if (arguments == 0) {
      throw lua.badArgument(0, "MessagePack pack needs input.");
    }
    if (!lua.hasRoomFor(4 * MAX_PACKED_DEPTH)) {
      throw lua.badArgument(0, "Too many arguments for MessagePack pack.");
    }
    Output output = new Output(lua);
    for (int i = 1; i <= arguments; i++) {
      packValue(lua, i, output, 0);
    }
    output.push();
    return 1;
  }

  private static void packValue(LuaStack lua, int index, Output output, int depth) {
    int type = lua.type(index);
    if (type == LuaStack.STRING) {
      byte[] text = lua.toBytes(index);
      if (text.length >= 32 && text.length < 256) {
        output.addInteger(STRING_8 << 8 | text.length, 2, true);
      } else {
        packSize(output, text.length, 32, SHORT_STRING, STRING_16);
      }
      output.add(text, text.length);
    } else if (type == LuaStack.NUMBER) {
      packNumber(output, lua.toNumber(index));
    } else if (type == LuaStack.BOOLEAN) {
      output.add(lua.toBoolean(index) ? TRUE : FALSE);
    } else if (type == LuaStack.TABLE && depth < MAX_PACKED_DEPTH) {
      packTable(lua, index, output, depth + 1);
    } else {
      output.add(NIL);
    }
  }

  private static void packTable(LuaStack lua, int table, Output output, int depth) {
    TableShape shape = TableShape.of(lua, table);
    int first = lua.top() + 1;
    if (shape.lastPosition() == shape.entries()) {
      packSize(output, shape.entries(), 16, SHORT_ARRAY, ARRAY_16);
      for (int position = 1; position <= shape.entries(); position++) {
        lua.getElement(table, position);
        packValue(lua, first, output, depth);
        lua.pop(1);
      }
    } else {
      packSize(output, shape.entries(), 16, SHORT_MAP, MAP_16);
      for (lua.pushNil(); lua.next(table); lua.pop(1)) {
        packValue(lua, first, output, depth);
        packValue(lua, first + 1, output, depth);
      }
    }
  }

  private static void packSize(Output output, int size, int shortLimit, int shortCode, int code16) {
    if (size < shortLimit) {
      output.add(shortCode | size);
    } else {
      output.add(size < 1 << 16 ? code16 : code16 + 1);
      output.addInteger(size, size < 1 << 16 ? 2 : 4, true);
    }
  }

  private static void packNumber(Output output, double number) {
    long integer = (long) number;
    if ((double) integer != number || number >= 0x1p63) {
      boolean narrow = (float) number == number;
      output.add(narrow ? FLOAT : DOUBLE);
      long bits =
          narrow ? Float.floatToRawIntBits((float) number) : Double.doubleToRawLongBits(number);
      output.addInteger(bits, narrow ? 4 : 8, true);
    } else if (integer >= -32 && integer < 128) {
      output.add((int) integer);
    } else {
      long magnitude = integer < 0 ? ~integer << 1 : integer;
      int step = 0;
      while (step < 3 && magnitude >>> (8 << step) != 0) {
        step++;
      }
      output.add((integer < 0 ? SIGNED_8 : UNSIGNED_8) + step);
      output.addInteger(integer, 1 << step, true);
    }
  }

  /** With neither limit nor offset, returns all values; otherwise first the next offset, or -1. */
  private static int unpack(LuaStack lua, long limit, long offset) {
    byte[] data = lua.checkBytes(1);
    if (offset < 0 || limit < 0) {
      throw LuaError.of(
          "Invalid request to unpack with offset of " + offset + " and limit of " + limit + ".");
    }
    if (offset > data.length) {
      throw LuaError.of(
          "Start offset " + offset + " greater than input length " + data.length + ".");
    }
    boolean all = limit == 0 && offset == 0;
    lua.setTop(1);
    Unpacker input = new Unpacker(lua, data, (int) offset);
    int count = 0;
    for (; input.at < data.length && (all || count < limit); count++) {
      input.value();
    }
    if (all) {
      return count;
    }
    lua.push(input.at == data.length ? -1 : input.at);
    lua.replace(1);
    return count + 1;
  }

  private static final class Unpacker {
    private final LuaStack lua;
    private final byte[] data;
    private int at;

    Unpacker(LuaStack lua, byte[] data, int at) {
      this.lua = lua;
      this.data = data;
      this.at = at;
    }

    /** Pushes the next value. Lua's stack limit bounds the recursion. */
    void value() {
      if (!lua.hasRoomFor(3)) {
        throw LuaError.of("stack overflow (too many return values at once)");
      }
      int code = (int) integer(1, false);
      if (code < SHORT_MAP || code >= 0xe0) {
        lua.push((byte) code);
      } else if (code < SHORT_ARRAY) {
        map(code - SHORT_MAP);
      } else if (code < SHORT_STRING) {
        array(code - SHORT_ARRAY);
      } else if (code < NIL) {
        string(code - SHORT_STRING);
      } else {
        longForm(code);
      }
    }

    private void longForm(int code) {
      switch (code) {
        case NIL -> lua.pushNil();
        case FALSE, TRUE -> lua.push(code == TRUE);
        case FLOAT -> lua.push(Float.intBitsToFloat((int) integer(4, false)));
        case DOUBLE -> lua.push(Double.longBitsToDouble(integer(8, false)));
        case UNSIGNED_8, UNSIGNED_8 + 1, UNSIGNED_8 + 2, UNSIGNED_8 + 3 ->
            lua.push(Output.unsignedToDouble(integer(1 << (code - UNSIGNED_8), false)));
        case SIGNED_8, SIGNED_8 + 1, SIGNED_8 + 2, SIGNED_8 + 3 ->
            lua.push((double) integer(1 << (code - SIGNED_8), true));
        case STRING_8, STRING_16, STRING_16 + 1 -> string(integer(1 << (code - STRING_8), false));
        case ARRAY_16, ARRAY_16 + 1 -> array(integer(2 << (code - ARRAY_16), false));
        case MAP_16, MAP_16 + 1 -> map(integer(2 << (code - MAP_16), false));
        default -> throw LuaError.of("Bad data format in input.");
      }
    }

    private void string(long length) {
      lua.push(data, take(length), (int) length);
    }

    private void array(long elements) {
      lua.pushTable(0, 0);
      for (int position = 1; position <= elements; position++) {
        value();
        lua.setElement(-2, position);
      }
    }

    private void map(long entries) {
      lua.pushTable(0, 0);
      for (long left = entries; left > 0; left--) {
        value();
        value();
        lua.addEntry(-3);
      }
    }

    private long integer(int width, boolean signed) {
      return Output.readInteger(data, take(width), width, true, signed);
    }

    private int take(long bytes) {
      if (bytes > data.length - at) {
        throw LuaError.of("Missing bytes in input.");
      }
      at += (int) bytes;
      return at - (int) bytes;
    }
  }
}
