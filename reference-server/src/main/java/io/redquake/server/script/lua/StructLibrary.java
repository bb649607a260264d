package io.redquake.server.script.lua;

/** The {@code struct} table: packs values into C's binary layouts, as a format string says. */
final class StructLibrary {
  private static final String INTEGERS = "bBhHlLTiI";
  private static final int MAX_INTEGER_BYTES = 32;

  private final LuaStack lua;
  private final byte[] format;
  private int at;
  private boolean bigEndian;
  private int alignment = 1;

  // The option last read.
  private char option;
  private int size;

  private StructLibrary(LuaStack lua) {
    this.lua = lua;
    this.format = lua.checkBytes(1);
  }

  static void push(LuaVm vm) {
    vm.stack().pushTable(0, 3);
    vm.define("pack", lua -> new StructLibrary(lua).pack());
    vm.define("unpack", lua -> new StructLibrary(lua).unpack());
    vm.define("size", lua -> new StructLibrary(lua).size());
  }

  private int pack() {
    Output output = new Output(lua);
    int argument = 2;
    while (nextOption()) {
      output.addInteger(0, padding(output.size()), false);
      switch (option) {
        case 'x' -> output.add(0);
        case 'c', 's' -> packString(output, argument++);
        default -> output.addInteger(bits(lua.checkNumber(argument++)), size, bigEndian);
      }
    }
    output.push();
    return 1;
  }

  private long bits(double number) {
    return switch (option) {
      case 'f' -> Float.floatToRawIntBits((float) number);
      case 'd' -> Double.doubleToRawLongBits(number);
      default -> number < 0x1p63 ? (long) number : (long) (number - 0x1p64);
    };
  }

  private void packString(Output output, int argument) {
    byte[] text = lua.checkBytes(argument);
    if (text.length < size) {
      throw lua.badArgument(argument + 1, "string too short");
    }
    output.add(text, size == 0 ? text.length : size);
    if (option == 's') {
      output.add(0);
    }
  }

  private int unpack() {
    byte[] data = lua.checkBytes(2);
    long position = lua.optionalInteger(3, 1) - 1;
    if (position == -1) {
      throw lua.badArgument(3, "offset must be 1 or greater");
    }
    int base = lua.top();
    while (nextOption()) {
      position += padding(position);
      if (option == 'c' && size == 0) {
        if (lua.top() == base || !lua.isNumber(-1)) {
          throw LuaError.of("format 'c0' needs a previous size");
        }
        size = (int) lua.toNumber(-1);
        lua.pop(1);
      }
      if (position < 0 || size < 0 || position > data.length - size) {
        throw lua.badArgument(2, "data string too short");
      }
      if (!lua.hasRoomFor(2)) {
        throw LuaError.of("stack overflow (too many results)");
      }
      position += unpackValue(data, (int) position);
    }
    lua.push((double) (position + 1));
    return lua.top() - base;
  }

  /** Returns how many bytes the value took. */
  private int unpackValue(byte[] data, int position) {
    switch (option) {
      case 'x' -> {}
      case 'c' -> lua.push(data, position, size);
      case 's' -> {
        int end = position;
        while (end < data.length && data[end] != 0) {
          end++;
        }
        if (end == data.length) {
          throw LuaError.of("unfinished string in data");
        }
        lua.push(data, position, end - position);
        return end - position + 1;
      }
      default -> {
        boolean signed = Character.isLowerCase(option);
        long bits = Output.readInteger(data, position, size, bigEndian, signed);
        lua.push(
            switch (option) {
              case 'f' -> Float.intBitsToFloat((int) bits);
              case 'd' -> Double.longBitsToDouble(bits);
              default -> signed ? (double) bits : Output.unsignedToDouble(bits);
            });
      }
    }
    return size;
  }

  private int size() {
    long total = 0;
    while (nextOption()) {
      if (option == 's' || (option == 'c' && size == 0)) {
        throw lua.badArgument(1, "option '" + (option == 's' ? "s" : "c0") + "' has no fixed size");
      }
      total += padding(total) + (long) size;
    }
    lua.push((double) total);
    return 1;
  }

  /** Moves to the next option that stands for data, and applies the settings before it. */
  private boolean nextOption() {
    while (at < format.length && format[at] != 0) {
      option = (char) (format[at++] & 0xff);
      switch (option) {
        case ' ' -> {}
        case '<', '>' -> bigEndian = option == '>';
        case '!' -> {
          alignment = number(Double.BYTES);
          if (Integer.bitCount(alignment) != 1) {
            throw LuaError.of("alignment " + alignment + " is not a power of 2");
          }
        }
        default -> {
          size = optionSize();
          return true;
        }
      }
    }
    return false;
  }

  private int optionSize() {
    int bytes =
        switch (option) {
          case 's' -> 0;
          case 'b', 'B', 'x' -> 1;
          case 'h', 'H' -> 2;
          case 'f' -> 4;
          case 'l', 'L', 'T', 'd' -> 8;
          case 'c' -> number(1);
          case 'i', 'I' -> number(4);
          default -> throw lua.badArgument(1, "invalid format option '" + option + "'");
        };
    if (bytes > MAX_INTEGER_BYTES && INTEGERS.indexOf(option) >= 0) {
      throw LuaError.of("integral size " + bytes + " is larger than limit of " + MAX_INTEGER_BYTES);
    }
    return bytes;
  }

  private int number(int otherwise) {
    int start = at;
    long value = 0;
    while (at < format.length && format[at] >= '0' && format[at] <= '9') {
      value = value * 10 + format[at++] - '0';
      if (value > Integer.MAX_VALUE) {
        throw LuaError.of("integral size overflow");
      }
    }
    return at == start ? otherwise : (int) value;
  }

  private int padding(long position) {
    if (size == 0 || option == 'c') {
      return 0;
    }
    int unit = Math.min(size, alignment);
    return (int) (unit - (position & (unit - 1))) & (unit - 1);
  }
}
