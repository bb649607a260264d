package io.redquake.server.command.collection;

import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Call;

/** The arguments of LMPOP, ZMPOP and their blocking forms. */
record MultiPop(int firstKey, int endKey, boolean fromFront, long count) {
  static MultiPop parse(Call call, int countIndex, String frontWord, String backWord) {
    long keys =
        call.longBetween(countIndex, 1, Long.MAX_VALUE, "ERR numkeys should be greater than 0");
    if (keys >= call.count() - countIndex - 1) {
      throw CommandException.syntax();
    }
    int endKey = countIndex + 1 + (int) keys;
    boolean fromFront = isFront(call, endKey, frontWord, backWord);
    long count = 1;
    int next = endKey + 1;
    if (next + 1 < call.count() && call.is(next, "count")) {
      count = call.longBetween(next + 1, 1, Long.MAX_VALUE, "ERR count should be greater than 0");
      next += 2;
    }
    if (next < call.count()) {
      throw CommandException.syntax();
    }
    return new MultiPop(countIndex + 1, endKey, fromFront, count);
  }

  static boolean isFront(Call call, int index, String frontWord, String backWord) {
    if (!call.is(index, frontWord) && !call.is(index, backWord)) {
      throw CommandException.syntax();
    }
    return call.is(index, frontWord);
  }
}
