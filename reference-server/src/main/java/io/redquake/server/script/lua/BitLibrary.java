package io.redquake.server.script.lua;

import java.util.HexFormat;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** The {@code bit} table: Lua BitOp's operations on signed 32-bit numbers. */
final class BitLibrary {
  /** Adding this leaves a number's low 32 bits, rounded, at the end of its mantissa. */
  private static final double TO_INTEGER = 0x1.8p52;

  private BitLibrary() {}

  static void push(LuaVm vm) {
    vm.stack().pushTable(0, 12);
    vm.define("tobit", unary(value -> value));
    vm.define("bnot", unary(value -> ~value));
    vm.define("bswap", unary(Integer::reverseBytes));
    vm.define("band", fold((left, right) -> left & right));
    vm.define("bor", fold((left, right) -> left | right));
    vm.define("bxor", fold((left, right) -> left ^ right));
    vm.define("lshift", shift((value, bits) -> value << bits));
    vm.define("rshift", shift((value, bits) -> value >>> bits));
    vm.define("arshift", shift((value, bits) -> value >> bits));
    vm.define("rol", shift(Integer::rotateLeft));
    vm.define("ror", shift(Integer::rotateRight));
    vm.define("tohex", BitLibrary::toHex);
  }

  private static HostFunction unary(IntUnaryOperator operation) {
    return lua -> result(lua, operation.applyAsInt(argument(lua, 1)));
  }

  private static HostFunction shift(IntBinaryOperator operation) {
    return lua -> result(lua, operation.applyAsInt(argument(lua, 1), argument(lua, 2)));
  }

  private static HostFunction fold(IntBinaryOperator operation) {
    return lua -> {
      int value = argument(lua, 1);
      for (int i = lua.top(); i > 1; i--) {
        value = operation.applyAsInt(value, argument(lua, i));
      }
      return result(lua, value);
    };
  }

  private static int toHex(LuaStack lua) {
    int value = argument(lua, 1);
    long digits = lua.type(2) == LuaStack.NONE ? 8 : argument(lua, 2);
    HexFormat format = digits < 0 ? HexFormat.of().withUpperCase() : HexFormat.of();
    lua.push(format.toHexDigits(value, (int) Math.min(8, Math.abs(digits))));
    return 1;
  }

  private static int argument(LuaStack lua, int index) {
    return (int) Double.doubleToRawLongBits(lua.checkNumber(index) + TO_INTEGER);
  }

  private static int result(LuaStack lua, int value) {
    lua.push(value);
    return 1;
  }
}
