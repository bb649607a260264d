package io.redquake.server.script.lua;

import static io.redquake.server.script.lua.LuaApi.MEMORY;
import static io.redquake.server.script.lua.LuaApi.ints;
import static io.redquake.server.script.lua.LuaApi.longs;
import static io.redquake.server.script.lua.LuaLayout.SLOT_BYTES;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The stack of the running Lua thread, with the indexes of Lua's C API. No method runs a
 * metamethod. Text is one byte a character (ISO 8859-1), so any Lua string survives it.
 */
public final class LuaStack {
  public static final int NONE = -1;
  public static final int NIL = 0;
  public static final int BOOLEAN = 1;
  public static final int POINTER = 2;
  public static final int NUMBER = 3;
  public static final int STRING = 4;
  public static final int TABLE = 5;
  public static final int FUNCTION = 6;

  static final int REGISTRY = -10000;
  static final int GLOBALS = -10002;

  private static final String[] TYPE_NAMES =
      "no value,nil,boolean,userdata,number,string,table,function,userdata,thread".split(",", -1);

  /** About what a value costs besides its content. */
  private static final int VALUE_BYTES = 64;

  // The fields of lua_Debug that are read.
  private static final int FRAME_BYTES = 128;
  private static final int FRAME_NAME = 8;
  private static final int FRAME_SOURCE = 32;
  private static final int FRAME_LINE = 40;
  private static final int FRAME_SHORT_SOURCE = 56;

  private final LuaMemory memory;
  private final long frameCell;
  private final long frameQuery;

  long state;

  /** A function on the call stack. The line is negative unless it is written in Lua. */
  record Frame(String name, String source, String shortSource, int line) {
    String position() {
      return line > 0 ? shortSource + ":" + line + ": " : "";
    }
  }

  LuaStack(long state, LuaMemory memory, Arena arena) {
    this.state = state;
    this.memory = memory;
    this.frameCell = arena.allocate(FRAME_BYTES, Long.BYTES).address();
    this.frameQuery = arena.allocateFrom("nSl").address();
  }

  public int top() {
    return (int) ((LuaLayout.top(state) - LuaLayout.base(state)) / SLOT_BYTES);
  }

  /** Drops the values above {@code index}, or adds nils up to it. */
  public void setTop(int index) {
    for (int missing = index - top(); missing > 0; missing--) {
      pushNil();
    }
    LuaLayout.setTop(state, slot(index) + SLOT_BYTES);
  }

  /** A negative index counts from the top; 0 is the place below the first value. */
  private long slot(int index) {
    return index >= 0
        ? LuaLayout.base(state) + SLOT_BYTES * (index - 1L)
        : LuaLayout.top(state) + (long) SLOT_BYTES * index;
  }

  public void pop(int count) {
    LuaLayout.setTop(state, slot(-count));
  }

  /** Makes room for more values; a function starts with room for 20, and 8,000 is the limit. */
  public boolean hasRoomFor(int values) {
    return ints(LuaApi.CHECK_STACK, state, values, 0) != 0;
  }

  public int type(int index) {
    long slot = slot(index);
    return slot < LuaLayout.top(state) ? LuaLayout.type(slot) : NONE;
  }

  public String typeName(int index) {
    return TYPE_NAMES[type(index) + 1];
  }

  /** Whether the value is a number, or a string that reads as one. */
  public boolean isNumber(int index) {
    return ints(LuaApi.IS_NUMBER, state, index, 0) != 0;
  }

  /** Whether the value is a string, or a number, which reading turns into one in place. */
  public boolean isString(int index) {
    int type = type(index);
    return type == STRING || type == NUMBER;
  }

  public boolean toBoolean(int index) {
    int type = type(index);
    return type == BOOLEAN ? (int) LuaLayout.bits(slot(index)) != 0 : type > NIL;
  }

  public double toNumber(int index) {
    return type(index) == NUMBER
        ? Double.longBitsToDouble(LuaLayout.bits(slot(index)))
        : LuaApi.toNumber(state, index);
  }

  /** The length of a value that is known to be a string. */
  public int stringLength(int index) {
    return (int) LuaLayout.stringLength(LuaLayout.bits(slot(index)));
  }

  /** Copies a value that is known to be a string. */
  public void copyString(int index, byte[] target, int offset) {
    long string = LuaLayout.bits(slot(index));
    int length = (int) LuaLayout.stringLength(string);
    MemorySegment.copy(MEMORY, JAVA_BYTE, LuaLayout.stringBytes(string), target, offset, length);
  }

  /** A string's or a number's bytes; none for another type. */
  public byte[] toBytes(int index) {
    if (type(index) != STRING && longs(LuaApi.TO_STRING, state, index, 0) == 0) {
      return new byte[0];
    }
    byte[] bytes = new byte[stringLength(index)];
    copyString(index, bytes, 0);
    return bytes;
  }

  public String toText(int index) {
    return new String(toBytes(index), ISO_8859_1);
  }

  /** The number that the running host function was registered under. */
  int functionNumber() {
    return (int) LuaLayout.bits(LuaLayout.upvalue(state, 0));
  }

  /** The address of the userdata that is the running host function's second upvalue. */
  long functionData() {
    return longs(LuaApi.TO_USERDATA, state, GLOBALS - 2);
  }

  public void pushNil() {
    LuaLayout.push(state, NIL, 0);
  }

  public void push(boolean value) {
    LuaLayout.push(state, BOOLEAN, value ? 1 : 0);
  }

  public void push(double number) {
    LuaLayout.push(state, NUMBER, Double.doubleToRawLongBits(number));
  }

  public void push(String text) {
    push(text.getBytes(ISO_8859_1));
  }

  public void push(byte[] bytes) {
    push(bytes, 0, bytes.length);
  }

  public void push(byte[] bytes, int offset, int length) {
    memory.require((long) length + VALUE_BYTES);
    MemorySegment content = MemorySegment.ofArray(bytes).asSlice(offset, length);
    LuaApi.bytes(LuaApi.PUSH_STRING, state, content, length, 0);
  }

  public void pushCopy(int index) {
    pushSlot(slot(index));
  }

  private void pushSlot(long slot) {
    LuaLayout.push(state, LuaLayout.type(slot), LuaLayout.bits(slot));
  }

  public void pushTable(int elements, int fields) {
    memory.require((1L + fields) * VALUE_BYTES + 16L * elements);
    ints(LuaApi.CREATE_TABLE, state, elements, fields);
  }

  /** Replaces the value on top with a table that has it under {@code field}. */
  public void wrapInTable(String field) {
    pushTable(0, 1);
    push(field);
    pushCopy(-3);
    rawSet(-3);
    replace(-2);
  }

  void pushPointer(long pointer) {
    LuaLayout.push(state, POINTER, pointer);
  }

  /** Pushes a block of memory that Lua's collector owns, and returns its address. */
  long pushUserdata(int bytes) {
    return longs(LuaApi.NEW_USERDATA, state, bytes);
  }

  /** Pops the top value into {@code index}. */
  public void replace(int index) {
    ints(LuaApi.REPLACE, state, index, 0);
  }

  /** Replaces the key on top with its value in the table. */
  public void rawGet(int table) {
    ints(LuaApi.RAW_GET, state, table, 0);
  }

  /** Pops a value and a key into the table. The key must not be nil or NaN. */
  public void rawSet(int table) {
    ints(LuaApi.RAW_SET, state, table, 0);
  }

  /** As {@link #rawSet}, for tables whose keys and size a script decides. */
  public void addEntry(int table) {
    int type = type(-2);
    if (type == NIL || (type == NUMBER && Double.isNaN(toNumber(-2)))) {
      throw LuaError.of("table index is " + (type == NIL ? "nil" : "NaN"));
    }
    memory.require(VALUE_BYTES);
    rawSet(table);
  }

  /** Pushes a field of the table at the positive index {@code table}, and returns its type. */
  public int getField(int table, String name) {
    push(name);
    rawGet(table);
    return type(-1);
  }

  /** Pops the top value into a field of the table just below it. */
  public void setField(String name) {
    push(name);
    pushCopy(-2);
    rawSet(-4);
    pop(1);
  }

  public void getElement(int table, int position) {
    long address = LuaLayout.bits(slot(table));
    if (position >= 1 && position <= LuaLayout.arraySize(address)) {
      pushSlot(LuaLayout.element(address, position));
    } else {
      ints(LuaApi.RAW_GET_INDEX, state, table, position);
    }
  }

  /** How many places a table has if it is no more than an array, and otherwise -1. */
  public int bareArraySize(int table) {
    long address = LuaLayout.bits(slot(table));
    return LuaLayout.isBareArray(address) ? LuaLayout.arraySize(address) : -1;
  }

  public void setElement(int table, int position) {
    memory.require(16);
    ints(LuaApi.RAW_SET_INDEX, state, table, position);
  }

  /** Replaces the key on top, nil at first, with the next key and value; false after the last. */
  public boolean next(int table) {
    return ints(LuaApi.NEXT, state, table, 0) != 0;
  }

  /** Pops a value and keeps it until {@link #release}. */
  public int keep() {
    return ints(LuaApi.REFERENCE, state, REGISTRY, 0);
  }

  public void pushKept(int reference) {
    ints(LuaApi.RAW_GET_INDEX, state, REGISTRY, reference);
  }

  public void release(int reference) {
    ints(LuaApi.RELEASE, state, REGISTRY, reference);
  }

  public double checkNumber(int argument) {
    double number = toNumber(argument);
    if (number == 0 && !isNumber(argument)) {
      throw wrongType(argument, "number");
    }
    return number;
  }

  long optionalInteger(int argument, long otherwise) {
    return type(argument) <= NIL ? otherwise : (long) checkNumber(argument);
  }

  byte[] checkBytes(int argument) {
    if (!isString(argument)) {
      throw wrongType(argument, "string");
    }
    return toBytes(argument);
  }

  LuaError badArgument(int argument, String problem) {
    Frame running = frame(0);
    String name = running == null ? "?" : running.name();
    return LuaError.of("bad argument #" + argument + " to '" + name + "' (" + problem + ")");
  }

  private LuaError wrongType(int argument, String expected) {
    return badArgument(argument, expected + " expected, got " + typeName(argument));
  }

  /** Refuses to build something of this size on a script's behalf if that passes its limit. */
  public void checkSize(long bytes) {
    if (bytes > memory.limitBytes()) {
      throw LuaError.outOfMemory();
    }
  }

  /** The function {@code level} calls above the running one. */
  @Nullable Frame frame(int level) {
    if ((int) longs(LuaApi.GET_STACK, state, level, frameCell) == 0) {
      return null;
    }
    longs(LuaApi.GET_INFO, state, frameQuery, frameCell);
    return new Frame(
        textAt(MEMORY.get(JAVA_LONG_UNALIGNED, frameCell + FRAME_NAME)),
        textAt(MEMORY.get(JAVA_LONG_UNALIGNED, frameCell + FRAME_SOURCE)),
        textAt(frameCell + FRAME_SHORT_SOURCE),
        MEMORY.get(JAVA_INT_UNALIGNED, frameCell + FRAME_LINE));
  }

  private static String textAt(long address) {
    return address == 0 ? "?" : MEMORY.getString(address, ISO_8859_1);
  }
}
