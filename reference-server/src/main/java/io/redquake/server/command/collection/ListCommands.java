package io.redquake.server.command.collection;

import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.store.Cursor;
import io.redquake.server.store.EncodingLimits;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.ListValue;

/** The commands for lists, but for those that take elements from an end. */
final class ListCommands {
  private final EncodingLimits limits;

  ListCommands(EncodingLimits limits) {
    this.limits = limits;
  }

  void register(CommandTable.Family family) {
    int pushes = WRITE | DENY_OOM | FAST;
    family.add("lpush", -3, pushes, call -> push(call, true, true)).key();
    family.add("rpush", -3, pushes, call -> push(call, false, true)).key();
    family.add("lpushx", -3, pushes, call -> push(call, true, false)).key();
    family.add("rpushx", -3, pushes, call -> push(call, false, false)).key();
    family.add("linsert", 5, WRITE | DENY_OOM, this::linsert).key();
    family.add("lset", 4, WRITE | DENY_OOM, this::lset).key();
    family.add("lrem", 4, WRITE, this::lrem).key();
    family.add("ltrim", 4, WRITE, this::ltrim).key();
    family.add("llen", 2, READONLY | FAST, call -> Elements.count(call, ListValue.class)).key();
    family.add("lindex", 3, READONLY, ListCommands::lindex).key();
    family.add("lrange", 4, READONLY, ListCommands::lrange).key();
    family.add("lpos", -3, READONLY, ListCommands::lpos).key();
  }

  private void push(Call call, boolean atHead, boolean creates) {
    ListValue list = call.write(1, ListValue.class);
    if (list == null) {
      if (!creates) {
        call.reply().integer(0);
        return;
      }
      list = new ListValue();
    }
    for (int i = 2; i < call.count(); i++) {
      list.push(atHead, call.arg(i), limits);
    }
    changed(call, list, atHead ? "lpush" : "rpush", call.count() - 2);
    call.reply().integer(list.size());
  }

  private void linsert(Call call) {
    boolean after = call.is(2, "after");
    if (!after && !call.is(2, "before")) {
      throw CommandException.syntax();
    }
    ListValue list = call.write(1, ListValue.class);
    if (list == null) {
      call.reply().integer(0);
      return;
    }
    Cursor at = list.cursor();
    for (int index = 0; at.next(); index++) {
      if (at.element().equals(call.arg(3))) {
        list.insert(after ? index + 1 : index, call.arg(4), limits);
        changed(call, list, "linsert", 1);
        call.reply().integer(list.size());
        return;
      }
    }
    call.reply().integer(-1);
  }

  private void lset(Call call) {
    ListValue list = call.write(1, ListValue.class);
    if (list == null) {
      throw CommandException.noSuchKey();
    }
    int index = indexAt(call, list);
    if (index < 0) {
      throw new CommandException("ERR index out of range");
    }
    list.set(index, call.arg(3), limits);
    changed(call, list, "lset", 1);
    call.reply().ok();
  }

  private void lrem(Call call) {
    long count = call.longAt(2);
    ListValue list = call.write(1, ListValue.class);
    long limit = count == 0 || count == Long.MIN_VALUE ? Long.MAX_VALUE : Math.abs(count);
    int removed = list == null ? 0 : list.removeEqual(call.arg(3), limit, count >= 0, limits);
    if (list != null && removed > 0) {
      changed(call, list, "lrem", removed);
    }
    call.reply().integer(removed);
  }

  private void ltrim(Call call) {
    long start = call.longAt(2);
    long stop = call.longAt(3);
    ListValue list = call.write(1, ListValue.class);
    if (list != null) {
      int size = list.size();
      Span kept = Span.ofIndexes(start, stop, size);
      int end = kept.from() + kept.count();
      list.removeRange(end, size - end, limits);
      list.removeRange(0, kept.from(), limits);
      changed(call, list, "ltrim", size - kept.count());
    }
    call.reply().ok();
  }

  private static void lindex(Call call) {
    ListValue list = call.read(1, ListValue.class);
    int index = list == null ? -1 : indexAt(call, list);
    if (list == null || index < 0) {
      call.reply().nullBulk();
    } else {
      call.reply().bulk(list.cursor().moveTo(index).element());
    }
  }

  /** The index that the second argument names, or -1 if the list has none such. */
  private static int indexAt(Call call, ListValue list) {
    long given = call.longAt(2);
    long index = given < 0 ? given + list.size() : given;
    return index >= 0 && index < list.size() ? (int) index : -1;
  }

  private static void lrange(Call call) {
    long start = call.longAt(2);
    long stop = call.longAt(3);
    ListValue list = call.read(1, ListValue.class);
    if (list == null) {
      call.reply().array(0);
    } else {
      replyRange(call.reply(), list, Span.ofIndexes(start, stop, list.size()), false);
    }
  }

  static void replyRange(Reply reply, ListValue list, Span span, boolean backwards) {
    reply.array(span.count());
    Cursor at = list.cursor();
    for (int n = 0; n < span.count(); n++) {
      reply.bulk(at.moveTo(span.index(n, backwards)).element());
    }
  }

  /** The options of LPOS. A count of -1 asks for one position, and not for an array of them. */
  private record Search(long rank, long count, long maxLength) {
    static Search parse(Call call) {
      long rank = 1;
      long count = -1;
      long maxLength = 0;
      for (int i = 3; i < call.count(); i += 2) {
        if (i + 1 == call.count()) {
          throw CommandException.syntax();
        } else if (call.is(i, "rank")) {
          rank = call.longBetween(i + 1, -Long.MAX_VALUE, Long.MAX_VALUE);
        } else if (call.is(i, "count")) {
          count = call.longBetween(i + 1, 0, Long.MAX_VALUE, "ERR COUNT can't be negative");
        } else if (call.is(i, "maxlen")) {
          maxLength = call.longBetween(i + 1, 0, Long.MAX_VALUE, "ERR MAXLEN can't be negative");
        } else {
          throw CommandException.syntax();
        }
        if (rank == 0) {
          throw new CommandException(
              "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ..."
                  + " or use negative to start from the end of the list");
        }
      }
      return new Search(rank, count, maxLength);
    }

    /** Replies with each position, and returns their number. */
    int run(ListValue list, Slice wanted, Reply reply) {
      Span span = Span.atEnd(rank > 0, maxLength == 0 ? list.size() : maxLength, list.size());
      long limit = count == 0 ? Long.MAX_VALUE : Math.abs(count);
      long skipped = 0;
      int found = 0;
      Cursor at = list.cursor();
      for (int n = 0; n < span.count() && found < limit; n++) {
        int index = span.index(n, rank < 0);
        if (at.moveTo(index).element().equals(wanted) && ++skipped >= Math.abs(rank)) {
          reply.integer(index);
          found++;
        }
      }
      return found;
    }
  }

  private static void lpos(Call call) {
    Search search = Search.parse(call);
    ListValue list = call.read(1, ListValue.class);
    int mark = call.reply().begin();
    int found = list == null ? 0 : search.run(list, call.arg(2), call.reply());
    if (search.count() >= 0) {
      call.reply().endArray(mark, found);
    } else if (found == 0) {
      call.reply().nullBulk();
    }
  }

  private static void changed(Call call, ListValue list, String event, int changes) {
    call.db().changed(call.arg(1), list, EventClass.LIST, event, changes);
  }
}
