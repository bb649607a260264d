package io.redquake.server.command.collection;

import static io.redquake.server.dispatch.Flags.BLOCKING;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.store.Cursor;
import io.redquake.server.store.SortedSetValue;

/** The commands that take the lowest or highest members, at once or when one comes. */
final class SortedSetPopCommands {
  private final BlockedClients blocked;

  SortedSetPopCommands(BlockedClients blocked) {
    this.blocked = blocked;
  }

  void register(CommandTable.Family family) {
    int blocks = WRITE | FAST | BLOCKING;
    family.add("zpopmin", -2, WRITE | FAST, call -> pop(call, true)).key();
    family.add("zpopmax", -2, WRITE | FAST, call -> pop(call, false)).key();
    family.add("bzpopmin", -3, blocks, call -> blockingPop(call, true)).keys(1, -2, 1);
    family.add("bzpopmax", -3, blocks, call -> blockingPop(call, false)).keys(1, -2, 1);
    family.add("zmpop", -4, WRITE, call -> multiPop(call, false)).countedKeys(1);
    family.add("bzmpop", -5, WRITE | BLOCKING, call -> multiPop(call, true)).countedKeys(2);
  }

  private static void pop(Call call, boolean lowest) {
    if (call.count() > 3) {
      throw CommandException.syntax();
    }
    long count = call.count() == 3 ? call.positiveAt(2) : 1;
    SortedSetValue set = call.write(1, SortedSetValue.class);
    if (set == null) {
      call.reply().array(0);
      return;
    }
    boolean nested = call.count() == 3 && call.reply().isResp3();
    int taken = (int) Math.min(count, set.size());
    call.reply().array(nested ? taken : 2L * taken);
    take(call, 1, set, lowest, taken, nested);
  }

  private void blockingPop(Call call, boolean lowest) {
    int endKey = call.count() - 1;
    long timeoutMillis = blocked.timeoutMillis(call, endKey);
    blocked.takeOrAwait(
        call,
        SortedSetValue.class,
        1,
        endKey,
        timeoutMillis,
        (set, key) -> {
          call.reply().array(3);
          call.reply().bulk(call.arg(key));
          take(call, key, set, lowest, 1, false);
          call.propagate(lowest ? "ZPOPMIN" : "ZPOPMAX", call.arg(key));
        });
  }

  private void multiPop(Call call, boolean blocks) {
    MultiPop pop = MultiPop.parse(call, blocks ? 2 : 1, "min", "max");
    long timeoutMillis = blocks ? blocked.timeoutMillis(call, 1) : BlockedClients.NO_WAIT;
    blocked.takeOrAwait(
        call,
        SortedSetValue.class,
        pop.firstKey(),
        pop.endKey(),
        timeoutMillis,
        (set, key) -> {
          int taken = (int) Math.min(pop.count(), set.size());
          call.reply().array(2);
          call.reply().bulk(call.arg(key));
          call.reply().array(taken);
          take(call, key, set, pop.fromFront(), taken, true);
          call.propagate(pop.fromFront() ? "ZPOPMIN" : "ZPOPMAX", call.arg(key), taken);
        });
  }

  /** Replies with the members and their scores, each pair perhaps as an array, and removes them. */
  private static void take(
      Call call, int key, SortedSetValue set, boolean lowest, int count, boolean nested) {
    Span span = Span.atEnd(lowest, count, set.size());
    Reply reply = call.reply();
    Cursor at = set.cursor();
    for (int n = 0; n < count; n++) {
      if (nested) {
        reply.array(2);
      }
      reply.bulk(at.moveTo(span.index(n, !lowest)).element());
      reply.number(at.score());
    }
    set.removeRanks(span.from(), count);
    SortedSetCommands.changed(call, key, set, lowest ? "zpopmin" : "zpopmax", count);
  }
}
