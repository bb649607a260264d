package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.protocol.resp.Decimals;
import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.number.LongDouble;
import io.redquake.server.store.Database;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.Records;
import org.jspecify.annotations.Nullable;

/** Commands on a part of a string, or on the number that it spells. */
public final class StringEditCommands {
  private final StringLimit limit;
  private final byte[] digits = new byte[Decimals.MAX_LONG_LENGTH];

  private StringEditCommands(StringLimit limit) {
    this.limit = limit;
  }

  public static void register(Server server) {
    StringLimit limit = new StringLimit(server);
    StringEditCommands edits = new StringEditCommands(limit);
    CommandTable.Family family = server.commands().family("string");
    int quickEdit = WRITE | DENY_OOM | FAST;
    family.add("strlen", 2, READONLY | FAST, StringEditCommands::length).key();
    family.add("getrange", 4, READONLY, StringEditCommands::getRange).key();
    family.add("substr", 4, READONLY, StringEditCommands::getRange).key();
    family.add("setrange", 4, WRITE | DENY_OOM, edits::setRange).key();
    family.add("append", 3, quickEdit, edits::append).key();
    family.add("incr", 2, quickEdit, call -> edits.increment(call, 1)).key();
    family.add("decr", 2, quickEdit, call -> edits.increment(call, -1)).key();
    family.add("incrby", 3, quickEdit, call -> edits.increment(call, call.longAt(2))).key();
    family.add("decrby", 3, quickEdit, edits::decrement).key();
    family.add("incrbyfloat", 3, quickEdit, StringEditCommands::incrementFloat).key();
    family
        .add("lcs", -3, READONLY, call -> CommonSubsequence.reply(call, limit.maxBytes()))
        .keys(1, 2, 1);
  }

  private static int length(byte @Nullable [] record) {
    return record == null ? 0 : Records.valueLength(record);
  }

  private static void length(Call call) {
    call.reply().integer(length(call.db().readString(call.arg(1))));
  }

  private static void getRange(Call call) {
    long start = call.longAt(2);
    long end = call.longAt(3);
    byte[] record = call.db().readString(call.arg(1));
    int length = length(record);
    long first = start < 0 ? Math.max(0, length + start) : start;
    long last = Math.min(end < 0 ? Math.max(0, length + end) : end, length - 1);
    if (record == null || first > last || (start < 0 && end < start)) {
      call.reply().bulk("");
    } else {
      call.reply()
          .bulk(record, Records.valueOffset(record) + (int) first, (int) (last - first + 1));
    }
  }

  private void setRange(Call call) {
    long offset = call.longAt(2);
    if (offset < 0) {
      throw new CommandException("ERR offset is out of range");
    }
    int length = length(call.db().writeString(call.arg(1)));
    call.reply()
        .integer(call.length(3) == 0 ? length : write(call, offset, call.arg(3), "setrange"));
  }

  private void append(Call call) {
    byte[] record = call.db().writeString(call.arg(1));
    if (record == null) {
      call.db().setString(call.arg(1), call.arg(2), Database.NO_EXPIRY);
      call.db().publish(EventClass.STRING, "append", call.arg(1));
      call.reply().integer(call.length(2));
    } else {
      call.reply().integer(write(call, length(record), call.arg(2), "append"));
    }
  }

  private int write(Call call, long offset, Slice part, String event) {
    if (offset > limit.maxBytes() - part.length()) {
      throw new CommandException("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
    }
    byte[] record = call.db().editString(call.arg(1), (int) offset + part.length());
    int at = Records.valueOffset(record) + (int) offset;
    System.arraycopy(part.bytes(), part.offset(), record, at, part.length());
    call.db().publish(EventClass.STRING, event, call.arg(1));
    return length(record);
  }

  private void decrement(Call call) {
    long amount = call.longAt(2);
    if (amount == Long.MIN_VALUE) {
      throw new CommandException("ERR decrement would overflow");
    }
    increment(call, -amount);
  }

  private void increment(Call call, long amount) {
    Slice key = call.arg(1);
    byte[] record = call.db().writeString(key);
    long value = 0;
    if (record != null) {
      int offset = Records.valueOffset(record);
      value = Decimals.parse(record, offset, length(record), 0);
      if (value == 0 && !Decimals.isInteger(record, offset, length(record))) {
        throw CommandException.notAnInteger();
      }
    }
    long sum = value + amount;
    if (((value ^ sum) & (amount ^ sum)) < 0) {
      throw new CommandException("ERR increment or decrement would overflow");
    }
    call.db().replaceString(key, record, digits, Decimals.write(sum, digits, 0));
    call.db().publish(EventClass.STRING, "incrby", key);
    call.reply().integer(sum);
  }

  private static void incrementFloat(Call call) {
    Slice key = call.arg(1);
    byte[] record = call.db().writeString(key);
    LongDouble value =
        record == null
            ? LongDouble.ZERO
            : LongDouble.parse(record, Records.valueOffset(record), length(record));
    LongDouble amount = LongDouble.parse(call.buffer(), call.offset(2), call.length(2));
    if (value == null || amount == null) {
      throw CommandException.notAFloat();
    }
    LongDouble sum = value.plus(amount);
    if (!sum.isFinite()) {
      throw new CommandException("ERR increment would produce NaN or Infinity");
    }
    byte[] text = sum.toBytes();
    call.db().replaceString(key, record, text, text.length);
    call.db().publish(EventClass.STRING, "incrbyfloat", key);
    call.reply().bulk(text);
    // The result is logged, since another machine may round differently.
    call.propagate("SET", key, text, "KEEPTTL");
  }
}
