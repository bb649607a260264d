package io.redquake.server.command.collection;

import static io.redquake.server.dispatch.Flags.BLOCKING;
import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.store.EncodingLimits;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.ListValue;
import java.util.Objects;

/** The commands that take elements from an end of a list, at once or when one comes. */
final class ListPopCommands {
  private final EncodingLimits limits;
  private final BlockedClients blocked;

  ListPopCommands(EncodingLimits limits, BlockedClients blocked) {
    this.limits = limits;
    this.blocked = blocked;
  }

  void register(CommandTable.Family family) {
    int moves = WRITE | DENY_OOM;
    family.add("lpop", -2, WRITE | FAST, call -> pop(call, true)).key();
    family.add("rpop", -2, WRITE | FAST, call -> pop(call, false)).key();
    family.add("blpop", -3, WRITE | BLOCKING, call -> blockingPop(call, true)).keys(1, -2, 1);
    family.add("brpop", -3, WRITE | BLOCKING, call -> blockingPop(call, false)).keys(1, -2, 1);
    family.add("lmpop", -4, WRITE, call -> multiPop(call, false)).countedKeys(1);
    family.add("blmpop", -5, WRITE | BLOCKING, call -> multiPop(call, true)).countedKeys(2);
    family.add("lmove", 5, moves, this::lmove).keys(1, 2, 1);
    family.add("blmove", 6, moves | BLOCKING, this::blmove).keys(1, 2, 1);
    family.add("rpoplpush", 3, moves, call -> moveOrNull(call, false, true)).keys(1, 2, 1);
    family.add("brpoplpush", 4, moves | BLOCKING, this::brpoplpush).keys(1, 2, 1);
  }

  private void pop(Call call, boolean fromHead) {
    if (call.count() > 3) {
      throw call.wrongArity();
    }
    long count = call.count() == 3 ? call.positiveAt(2) : -1;
    ListValue list = call.write(1, ListValue.class);
    if (list == null && count < 0) {
      call.reply().nullBulk();
    } else if (list == null) {
      call.reply().nullArray();
    } else if (count < 0) {
      popOne(call, 1, list, fromHead);
    } else {
      popMany(call, 1, list, fromHead, count);
    }
  }

  private void blockingPop(Call call, boolean fromHead) {
    int endKey = call.count() - 1;
    long timeoutMillis = blocked.timeoutMillis(call, endKey);
    blocked.takeOrAwait(
        call,
        ListValue.class,
        1,
        endKey,
        timeoutMillis,
        (list, key) -> {
          call.reply().array(2);
          call.reply().bulk(call.arg(key));
          popOne(call, key, list, fromHead);
          call.propagate(fromHead ? "LPOP" : "RPOP", call.arg(key));
        });
  }

  private void multiPop(Call call, boolean blocks) {
    MultiPop pop = MultiPop.parse(call, blocks ? 2 : 1, "left", "right");
    long timeoutMillis = blocks ? blocked.timeoutMillis(call, 1) : BlockedClients.NO_WAIT;
    blocked.takeOrAwait(
        call,
        ListValue.class,
        pop.firstKey(),
        pop.endKey(),
        timeoutMillis,
        (list, key) -> {
          call.reply().array(2);
          call.reply().bulk(call.arg(key));
          int count = popMany(call, key, list, pop.fromFront(), pop.count());
          call.propagate(pop.fromFront() ? "LPOP" : "RPOP", call.arg(key), count);
        });
  }

  private void popOne(Call call, int key, ListValue list, boolean fromHead) {
    int index = fromHead ? 0 : list.size() - 1;
    call.reply().bulk(list.cursor().moveTo(index).element());
    list.removeRange(index, 1, limits);
    popped(call, key, list, fromHead, 1);
  }

  private int popMany(Call call, int key, ListValue list, boolean fromHead, long count) {
    Span span = Span.atEnd(fromHead, count, list.size());
    ListCommands.replyRange(call.reply(), list, span, !fromHead);
    if (span.count() > 0) {
      list.removeRange(span.from(), span.count(), limits);
      popped(call, key, list, fromHead, span.count());
    }
    return span.count();
  }

  private void lmove(Call call) {
    moveOrNull(call, isLeft(call, 3), isLeft(call, 4));
  }

  private void blmove(Call call) {
    if (moveOrAwait(call, isLeft(call, 3), isLeft(call, 4))) {
      call.propagate("LMOVE", call.arg(1), call.arg(2), call.arg(3), call.arg(4));
    }
  }

  private void brpoplpush(Call call) {
    if (moveOrAwait(call, false, true)) {
      call.propagate("RPOPLPUSH", call.arg(1), call.arg(2));
    }
  }

  private void moveOrNull(Call call, boolean fromHead, boolean toHead) {
    if (!move(call, fromHead, toHead)) {
      call.reply().nullBulk();
    }
  }

  private boolean moveOrAwait(Call call, boolean fromHead, boolean toHead) {
    long timeoutMillis = blocked.timeoutMillis(call, call.count() - 1);
    if (move(call, fromHead, toHead)) {
      return true;
    }
    if (call.client().mayBlock()) {
      blocked.await(call, ListValue.class, 1, 2, timeoutMillis);
    } else {
      call.reply().nullBulk();
    }
    return false;
  }

  /** Returns false, without a reply, if there is no source. */
  private boolean move(Call call, boolean fromHead, boolean toHead) {
    ListValue source = call.write(1, ListValue.class);
    if (source == null) {
      return false;
    }
    ListValue target =
        Objects.requireNonNullElseGet(call.write(2, ListValue.class), ListValue::new);
    Slice element = source.cursor().moveTo(fromHead ? 0 : source.size() - 1).element();
    call.reply().bulk(element);
    // Pushing comes first since it is what can fail. On one list, both orders give the same.
    target.push(toHead, source == target ? element.copy() : element, limits);
    source.removeRange(fromHead ? 0 : source.size() - 1, 1, limits);
    call.db().changed(call.arg(2), target, EventClass.LIST, toHead ? "lpush" : "rpush", 1);
    popped(call, 1, source, fromHead, 0);
    return true;
  }

  private static boolean isLeft(Call call, int index) {
    return MultiPop.isFront(call, index, "left", "right");
  }

  private static void popped(Call call, int key, ListValue list, boolean fromHead, int changes) {
    call.db().changed(call.arg(key), list, EventClass.LIST, fromHead ? "lpop" : "rpop", changes);
  }
}
