package io.redquake.server.script;

import io.redquake.server.dispatch.Reply;
import io.redquake.server.script.lua.LuaStack;

/** Turns what a script returns into its reply. */
final class LuaToReply {
  /** The fields that make a table stand for another type, in the order in which they count. */
  private enum Tag {
    ERROR("err", LuaStack.STRING),
    STATUS("ok", LuaStack.STRING),
    DOUBLE("double", LuaStack.NUMBER),
    BIG_NUMBER("big_number", LuaStack.STRING),
    VERBATIM("verbatim_string", LuaStack.TABLE),
    MAP("map", LuaStack.TABLE),
    SET("set", LuaStack.TABLE);

    final String field;
    final int type;

    Tag(String field, int type) {
      this.field = field;
      this.type = type;
    }
  }

  private static final Tag[] TAGS = Tag.values();

  private final LuaStack lua;
  private boolean scriptUsesResp3;
  private int start;

  LuaToReply(LuaStack lua) {
    this.lua = lua;
  }

  /** {@code index} is positive. */
  void write(int index, Reply reply, boolean resp3InScript) {
    scriptUsesResp3 = resp3InScript;
    start = reply.writer().size();
    value(index, reply);
  }

  /** Replies with the error table at the positive {@code index}, and {@code suffix} after it. */
  void writeError(int index, Reply reply, String suffix) {
    lua.getField(index, "err");
    String text = (lua.isString(-1) ? lua.toText(-1) : "ERR unknown error") + suffix;
    if (lua.getField(index, ReplyToLua.COUNTED) == LuaStack.BOOLEAN && lua.toBoolean(-1)) {
      reply.countedError(text);
    } else {
      reply.error(text);
    }
    lua.pop(2);
  }

  private void value(int index, Reply reply) {
    switch (lua.type(index)) {
      case LuaStack.NUMBER -> {
        double number = lua.toNumber(index);
        // What C's cast gives on x86-64 for numbers out of range.
        reply.integer(Math.abs(number) < 0x1p63 ? (long) number : Long.MIN_VALUE);
      }
      case LuaStack.STRING -> {
        int at = reply.writer().reserveBulk(lua.stringLength(index));
        lua.copyString(index, reply.writer().buffer(), at);
      }
      case LuaStack.BOOLEAN -> {
        if (scriptUsesResp3) {
          reply.bool(lua.toBoolean(index));
        } else if (lua.toBoolean(index)) {
          reply.integer(1);
        } else {
          reply.nullBulk();
        }
      }
      case LuaStack.TABLE -> table(index, reply);
      default -> reply.nullBulk();
    }
    // A small table can repeat itself, or one long string, without end.
    lua.checkSize(reply.writer().size() - start);
  }

  private void table(int table, Reply reply) {
    if (!lua.hasRoomFor(6)) {
      reply.error("ERR reached lua stack limit");
      return;
    }
    int top = lua.top();
    if (lua.bareArraySize(table) < 0 && anyTag(table, top, reply)) {
      return;
    }
    int mark = reply.begin();
    int elements = 0;
    for (lua.getElement(table, 1);
        lua.type(-1) != LuaStack.NIL;
        lua.getElement(table, elements + 1)) {
      value(top + 1, reply);
      lua.pop(1);
      elements++;
    }
    lua.pop(1);
    reply.endArray(mark, elements);
  }

  private boolean anyTag(int table, int top, Reply reply) {
    for (Tag tag : TAGS) {
      boolean written =
          lua.getField(table, tag.field) == tag.type && tagged(tag, table, top + 1, reply);
      lua.setTop(top);
      if (written) {
        return true;
      }
    }
    return false;
  }

  private boolean tagged(Tag tag, int table, int content, Reply reply) {
    switch (tag) {
      case ERROR -> writeError(table, reply, "");
      case STATUS -> reply.status(lua.toText(content));
      case DOUBLE -> reply.number(lua.toNumber(content));
      case BIG_NUMBER -> reply.bigNumber(lua.toText(content));
      case VERBATIM -> {
        return verbatim(content, reply);
      }
      case MAP, SET -> entries(content, reply, tag == Tag.MAP);
    }
    return true;
  }

  private boolean verbatim(int table, Reply reply) {
    if (lua.getField(table, "format") != LuaStack.STRING
        || lua.getField(table, "string") != LuaStack.STRING) {
      return false;
    }
    reply.verbatim((lua.toText(-2) + "   ").substring(0, 3), lua.toText(-1));
    return true;
  }

  private void entries(int table, Reply reply, boolean withValues) {
    int mark = reply.begin();
    int entries = 0;
    for (lua.pushNil(); lua.next(table); lua.pop(1)) {
      value(table + 1, reply);
      if (withValues) {
        value(table + 2, reply);
      }
      entries++;
    }
    if (withValues) {
      reply.endMap(mark, entries);
    } else {
      reply.endSet(mark, entries);
    }
  }
}
