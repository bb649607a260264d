package io.redquake.server.script.lua;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

/** A setting of a {@code cjson} table. The values live in a userdata that its functions share. */
enum JsonOption {
  SPARSE_CONVERT(0, 0, 1, true),
  SPARSE_RATIO(2, 0, Integer.MAX_VALUE, false),
  SPARSE_SAFE(10, 0, Integer.MAX_VALUE, false),
  ENCODE_MAX_DEPTH(1000, 1, Integer.MAX_VALUE, false),
  DECODE_MAX_DEPTH(1000, 1, Integer.MAX_VALUE, false),
  NUMBER_PRECISION(14, 1, 14, false),
  KEEP_BUFFER(1, 0, 1, true),
  /** Off, on, or as null. */
  ENCODE_INVALID_NUMBERS(0, 0, 2, true),
  DECODE_INVALID_NUMBERS(1, 0, 1, true);

  final int initial;
  final int min;
  final int max;
  final boolean isSwitch;

  JsonOption(int initial, int min, int max, boolean isSwitch) {
    this.initial = initial;
    this.min = min;
    this.max = max;
    this.isSwitch = isSwitch;
  }

  int in(long settings) {
    return LuaApi.MEMORY.get(JAVA_INT_UNALIGNED, address(settings));
  }

  void set(long settings, int value) {
    LuaApi.MEMORY.set(JAVA_INT_UNALIGNED, address(settings), value);
  }

  @SuppressWarnings("EnumOrdinal") // The layout lasts only as long as the process.
  private long address(long settings) {
    return settings + (long) Integer.BYTES * ordinal();
  }
}
