package io.redquake.server.script.lua;

import static io.redquake.server.script.lua.LuaApi.MEMORY;
import static io.redquake.server.script.lua.LuaApi.ints;
import static io.redquake.server.script.lua.LuaApi.longs;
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
  private final long lengthCell;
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
    this.lengthCell = arena.allocate(Long.BYTES, Long.BYTES).address();
    this.frameCell = arena.allocate(FRAME_BYTES, Long.BYTES).address();
    this.frameQuery = arena.allocateFrom("nSl").address();
  }

  public int top() {
    return ints(LuaApi.GET_TOP, state, 0, 0);
  }

  public void setTop(int index) {
    ints(LuaApi.SET_TOP, state, index, 0);
  }

  public void pop(int count) {
    setTop(-count - 1);
  }

  /** Makes room for more values; a function starts with room for 20, and 8,000 is the limit. */
  public boolean hasRoomFor(int values) {
    return ints(LuaApi.CHECK_STACK, state, values, 0) != 0;
  }

  public int type(int index) {
    return ints(LuaApi.TYPE, state, index, 0);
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
    return ints(LuaApi.TO_BOOLEAN, state, index, 0) != 0;
  }

  public double toNumber(int index) {
    return LuaApi.toNumber(state, index);
  }

  /** Where a string's bytes are, or 0 for another type. {@link #stringLength} has its length. */
  public long stringAddress(int index) {
    return longs(LuaApi.TO_STRING, state, index, lengthCell);
  }

  /** The length of the string that {@link #stringAddress} last found. */
  public int stringLength() {
    return Math.toIntExact(MEMORY.get(JAVA_LONG_UNALIGNED, lengthCell));
  }

  public static void copy(long address, byte[] target, int offset, int length) {
    MemorySegment.copy(MEMORY, JAVA_BYTE, address, target, offset, length);
  }

  /** A string's or a number's bytes; none for another type. */
  public byte[] toBytes(int index) {
    long address = stringAddress(index);
    byte[] bytes = new byte[stringLength()];
    copy(address, bytes, 0, bytes.length);
    return bytes;
  }

  public String toText(int index) {
    return new String(toBytes(index), ISO_8859_1);
  }

  long toPointer(int index) {
    return longs(LuaApi.TO_USERDATA, state, index);
  }

  public void pushNil() {
    ints(LuaApi.PUSH_NIL, state, 0, 0);
  }

  public void push(boolean value) {
    ints(LuaApi.PUSH_BOOLEAN, state, value ? 1 : 0, 0);
  }

  public void push(double number) {
    LuaApi.pushNumber(state, number);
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
    ints(LuaApi.PUSH_VALUE, state, index, 0);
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
    longs(LuaApi.PUSH_POINTER, state, pointer);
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
    ints(LuaApi.RAW_GET_INDEX, state, table, position);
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
    getElement(REGISTRY, reference);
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
