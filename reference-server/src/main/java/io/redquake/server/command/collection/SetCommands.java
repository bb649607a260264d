package io.redquake.server.command.collection;

import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.store.Cursor;
import io.redquake.server.store.EncodingLimits;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.SetValue;
import java.util.Objects;

/** The commands that add, remove and look up the members of sets. */
final class SetCommands {
  /** As in Redis, so that no logged command is too long for whoever reads it. */
  private static final int MEMBERS_PER_LOGGED_COMMAND = 1024;

  private static final byte[] SREM = "SREM".getBytes(US_ASCII);

  private final EncodingLimits limits;

  SetCommands(EncodingLimits limits) {
    this.limits = limits;
  }

  void register(CommandTable.Family family) {
    family.add("sadd", -3, WRITE | DENY_OOM | FAST, this::sadd).key();
    family
        .add(
            "srem",
            -3,
            WRITE | FAST,
            call -> Elements.remove(call, SetValue.class, EventClass.SET, SetValue::remove))
        .key();
    family.add("smove", 4, WRITE | FAST, this::smove).keys(1, 2, 1);
    family.add("spop", -2, WRITE | FAST, SetCommands::spop).key();
    family.add("sismember", 3, READONLY | FAST, SetCommands::replyMemberships).key();
    family.add("smismember", -3, READONLY | FAST, SetCommands::smismember).key();
    family.add("scard", 2, READONLY | FAST, call -> Elements.count(call, SetValue.class)).key();
    family.add("smembers", 2, READONLY, SetCommands::smembers).key();
    family.add("sscan", -3, READONLY, call -> Elements.scan(call, SetValue.class)).key();
    family
        .add("srandmember", -2, READONLY, call -> Elements.pick(call, SetValue.class, null))
        .key();
  }

  private void sadd(Call call) {
    SetValue set = call.write(1, SetValue.class);
    if (set == null) {
      set = new SetValue();
    }
    set.expect(call.count() - 2, limits);
    int added = 0;
    for (int i = 2; i < call.count(); i++) {
      added += set.add(call.arg(i), limits) ? 1 : 0;
    }
    changed(call, 1, set, "sadd", added);
    call.reply().integer(added);
  }

  private void smove(Call call) {
    SetValue source = call.write(1, SetValue.class);
    if (source == null) {
      call.reply().integer(0);
      return;
    }
    SetValue target = Objects.requireNonNullElseGet(call.write(2, SetValue.class), SetValue::new);
    boolean present = source.contains(call.arg(3));
    if (present && source != target) {
      boolean added = target.add(call.arg(3), limits);
      source.remove(call.arg(3));
      changed(call, 1, source, "srem", 1);
      changed(call, 2, target, "sadd", added ? 1 : 0);
    }
    call.reply().integer(present);
  }

  private static void spop(Call call) {
    if (call.count() > 3) {
      throw CommandException.syntax();
    }
    long count = call.count() == 3 ? call.positiveAt(2) : -1;
    SetValue set = call.write(1, SetValue.class);
    if (set == null && count < 0) {
      call.reply().nullBulk();
    } else if (set == null) {
      call.reply().set(0);
    } else if (count < 0) {
      popAt(call, set, new int[] {Elements.anyIndex(set)});
    } else if (count < set.size()) {
      call.reply().set(count);
      popAt(call, set, Elements.distinctIndexes((int) count, set.size()));
    } else {
      Elements.replyAsSet(call.reply(), set);
      call.db().changed(call.arg(1), set, EventClass.SET, "spop", set.size() - 1L);
      call.db().delete(call.arg(1));
      call.propagate("DEL", call.arg(1));
    }
  }

  /** Takes rising indexes. The log gets the members, since a replay would draw others. */
  private static void popAt(Call call, SetValue set, int[] indexes) {
    Cursor at = set.cursor();
    for (int index : indexes) {
      call.reply().bulk(at.moveTo(index).element());
    }
    for (int from = 0; from < indexes.length; from += MEMBERS_PER_LOGGED_COMMAND) {
      int to = Math.min(indexes.length, from + MEMBERS_PER_LOGGED_COMMAND);
      RespWriter log = call.rewrite(2 + to - from);
      if (log != null) {
        log.bulk(SREM).bulk(call.buffer(), call.offset(1), call.length(1));
        for (int i = from; i < to; i++) {
          Slice member = at.moveTo(indexes[i]).element();
          log.bulk(member.bytes(), member.offset(), member.length());
        }
      }
    }
    for (int i = indexes.length - 1; i >= 0; i--) {
      set.removeAt(indexes[i]);
    }
    changed(call, 1, set, "spop", indexes.length);
  }

  private static void smismember(Call call) {
    call.reply().array(call.count() - 2L);
    replyMemberships(call);
  }

  private static void replyMemberships(Call call) {
    SetValue set = call.read(1, SetValue.class);
    for (int i = 2; i < call.count(); i++) {
      call.reply().integer(set != null && set.contains(call.arg(i)));
    }
  }

  private static void smembers(Call call) {
    SetValue set = call.read(1, SetValue.class);
    Elements.replyAsSet(call.reply(), set != null ? set : new SetValue());
  }

  private static void changed(Call call, int key, SetValue set, String event, int changes) {
    if (changes > 0) {
      call.db().changed(call.arg(key), set, EventClass.SET, event, changes);
    }
  }
}
