package io.redquake.server.script.lua;

/**
 * What serializers need to tell an array from a map.
 *
 * @param lastPosition the largest key if all are whole numbers from 1, and -1 otherwise
 */
record TableShape(int entries, int lastPosition) {
  static TableShape of(LuaStack lua, int table) {
    int entries = 0;
    int last = 0;
    for (lua.pushNil(); lua.next(table); lua.pop(1)) {
      entries++;
      if (last >= 0) {
        double key = lua.type(-2) == LuaStack.NUMBER ? lua.toNumber(-2) : 0;
        last = key >= 1 && key == (int) key ? Math.max(last, (int) key) : -1;
      }
    }
    return new TableShape(entries, last);
  }
}
