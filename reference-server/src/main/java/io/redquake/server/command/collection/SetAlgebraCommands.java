package io.redquake.server.command.collection;

import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Command;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.store.Container;
import io.redquake.server.store.Cursor;
import io.redquake.server.store.EncodingLimits;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.SetValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;

/** Intersection, union and difference of sets. */
final class SetAlgebraCommands {
  private final EncodingLimits limits;

  SetAlgebraCommands(EncodingLimits limits) {
    this.limits = limits;
  }

  void register(CommandTable.Family family) {
    family.add("sinter", -2, READONLY, SetAlgebraCommands::sinter).keys(1, -1, 1);
    family.add("sintercard", -3, READONLY, SetAlgebraCommands::sintercard).countedKeys(1);
    addReply(family, "sunion", this::union);
    addReply(family, "sdiff", this::difference);
    addStore(family, "sinterstore", this::intersection);
    addStore(family, "sunionstore", this::union);
    addStore(family, "sdiffstore", this::difference);
  }

  private static void addReply(
      CommandTable.Family family, String name, Function<List<SetValue>, SetValue> operation) {
    Command.Handler handler =
        call -> Elements.replyAsSet(call.reply(), operation.apply(read(call, 1, call.count())));
    family.add(name, -2, READONLY, handler).keys(1, -1, 1);
  }

  private static void addStore(
      CommandTable.Family family, String name, Function<List<SetValue>, SetValue> operation) {
    Command.Handler handler =
        call -> {
          SetValue result = operation.apply(read(call, 2, call.count()));
          call.db().changed(call.arg(1), result, EventClass.SET, name, 1);
          call.reply().integer(result.size());
        };
    family.add(name, -3, WRITE | DENY_OOM, handler).keys(1, -1, 1);
  }

  private static void sinter(Call call) {
    Reply reply = call.reply();
    int mark = reply.begin();
    reply.endSet(mark, forEachCommon(read(call, 1, call.count()), Long.MAX_VALUE, reply::bulk));
  }

  private static void sintercard(Call call) {
    long keys = call.longBetween(1, 1, Long.MAX_VALUE, "ERR numkeys should be greater than 0");
    if (keys > call.count() - 2) {
      throw new CommandException("ERR Number of keys can't be greater than number of args");
    }
    int endKey = 2 + (int) keys;
    long limit = Long.MAX_VALUE;
    for (int i = endKey; i < call.count(); i += 2) {
      if (i + 1 == call.count() || !call.is(i, "limit")) {
        throw CommandException.syntax();
      }
      limit = limitAt(call, i + 1);
    }
    call.reply().integer(forEachCommon(read(call, 2, endKey), limit, _ -> {}));
  }

  /** The LIMIT of SINTERCARD and ZINTERCARD, where 0 is none. */
  static long limitAt(Call call, int index) {
    long limit = call.longBetween(index, 0, Long.MAX_VALUE, "ERR LIMIT can't be negative");
    return limit == 0 ? Long.MAX_VALUE : limit;
  }

  private SetValue intersection(List<SetValue> sets) {
    SetValue result = new SetValue();
    forEachCommon(sets, Long.MAX_VALUE, member -> result.add(member, limits));
    return result;
  }

  private static int forEachCommon(List<SetValue> sets, long limit, Consumer<Slice> action) {
    sets.sort(Comparator.comparingInt(SetValue::size));
    int count = 0;
    for (Cursor at = sets.getFirst().cursor(); count < limit && at.next(); ) {
      if (allOthers(sets, at.element(), true)) {
        action.accept(at.element());
        count++;
      }
    }
    return count;
  }

  private SetValue union(List<SetValue> sets) {
    SetValue result = new SetValue();
    for (SetValue set : sets) {
      for (Cursor at = set.cursor(); at.next(); ) {
        result.add(at.element(), limits);
      }
    }
    return result;
  }

  private SetValue difference(List<SetValue> sets) {
    if (isCheaperToSubtract(sets)) {
      SetValue result = union(sets.subList(0, 1));
      for (SetValue other : sets.subList(1, sets.size())) {
        for (Cursor at = other.cursor(); at.next(); ) {
          result.remove(at.element());
        }
      }
      return result;
    }
    SetValue result = new SetValue();
    for (Cursor at = sets.getFirst().cursor(); at.next(); ) {
      if (allOthers(sets, at.element(), false)) {
        result.add(at.element(), limits);
      }
    }
    return result;
  }

  /** Whether reading all members once beats looking those of the first up in every other. */
  static boolean isCheaperToSubtract(List<? extends Container> sets) {
    long members = sets.stream().mapToLong(Container::size).sum();
    return members < (long) sets.getFirst().size() * sets.size() / 2;
  }

  /** Whether every set but the first has the member, or whether every one lacks it. */
  private static boolean allOthers(List<SetValue> sets, Slice member, boolean have) {
    for (int i = 1; i < sets.size(); i++) {
      if (sets.get(i).contains(member) != have) {
        return false;
      }
    }
    return true;
  }

  /** A missing key is an empty set. */
  private static List<SetValue> read(Call call, int firstKey, int endKey) {
    List<SetValue> sets = new ArrayList<>();
    for (int key = firstKey; key < endKey; key++) {
      sets.add(Objects.requireNonNullElseGet(call.read(key, SetValue.class), SetValue::new));
    }
    return sets;
  }
}
