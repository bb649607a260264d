package io.redquake.server.command.collection;

import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.command.StringLimit;
import io.redquake.server.command.collection.BitField.Overflow;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.store.Database;
import io.redquake.server.store.EventClass;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** BITFIELD and BITFIELD_RO. */
final class BitFieldCommands {
  private enum Action {
    GET,
    SET,
    INCRBY
  }

  private record FieldStep(Action action, BitField field, long operand, Overflow overflow) {}

  private final StringLimit limit;

  BitFieldCommands(StringLimit limit) {
    this.limit = limit;
  }

  void register(CommandTable.Family family) {
    family.add("bitfield", -2, WRITE | DENY_OOM, call -> bitfield(call, true)).key();
    family.add("bitfield_ro", -2, READONLY | FAST, call -> bitfield(call, false)).key();
  }

  private void bitfield(Call call, boolean mayWrite) {
    List<FieldStep> steps = parseSteps(call);
    long lastWrittenBit = -1;
    for (FieldStep step : steps) {
      if (step.action() != Action.GET) {
        lastWrittenBit = Math.max(lastWrittenBit, step.field().offset() + step.field().width() - 1);
      }
    }
    if (lastWrittenBit >= 0 && !mayWrite) {
      throw new CommandException("ERR BITFIELD_RO only supports the GET subcommand");
    }
    Database db = call.db();
    Slice key = call.arg(1);
    Slice string =
        BitmapCommands.orEmpty(lastWrittenBit < 0 ? db.readString(key) : db.writeString(key));
    boolean edited = lastWrittenBit >> 3 >= string.length();
    string = edited ? BitmapCommands.edit(call, lastWrittenBit) : string;
    boolean announced = false;
    call.reply().array(steps.size());
    for (FieldStep step : steps) {
      long old = step.field().read(string);
      OptionalLong result = replyToStep(call.reply(), step, old);
      long value = result.orElse(old);
      if (value != old) {
        string = edited ? string : BitmapCommands.edit(call, lastWrittenBit);
        edited = true;
        step.field().write(string, value);
      }
      // As in Redis, a string that only grew for writes that failed gets no event.
      announced |= edited && result.isPresent() && step.action() != Action.GET;
    }
    if (announced) {
      db.publish(EventClass.STRING, "setbit", key);
    }
  }

  /** Returns what the field is to hold, unless the step fails. */
  private static OptionalLong replyToStep(Reply reply, FieldStep step, long old) {
    OptionalLong value =
        switch (step.action()) {
          case GET -> OptionalLong.of(old);
          case SET -> step.field().add(step.operand(), 0, step.overflow());
          case INCRBY -> step.field().add(old, step.operand(), step.overflow());
        };
    if (value.isEmpty()) {
      reply.nullBulk();
    } else {
      reply.integer(step.action() == Action.INCRBY ? value.getAsLong() : old);
    }
    return value;
  }

  private List<FieldStep> parseSteps(Call call) {
    List<FieldStep> steps = new ArrayList<>();
    Overflow overflow = Overflow.WRAP;
    for (int i = 2; i < call.count(); i++) {
      if (call.is(i, "overflow") && i + 1 < call.count()) {
        overflow =
            Keywords.parse(call.arg(++i), Overflow.values(), "ERR Invalid OVERFLOW type specified");
        continue;
      }
      Action action = Keywords.parse(call.arg(i), Action.values());
      if (i + (action == Action.GET ? 2 : 3) >= call.count()) {
        throw CommandException.syntax();
      }
      Slice type = call.arg(++i);
      int width = BitField.widthOf(type);
      BitField field =
          new BitField(type.at(0) == 'i', width, BitmapCommands.offsetAt(call, ++i, width, limit));
      steps.add(
          new FieldStep(action, field, action == Action.GET ? 0 : call.longAt(++i), overflow));
    }
    return steps;
  }
}
