package io.redquake.server.command.collection;

import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.protocol.resp.Decimals;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.base.Words;
import io.redquake.server.command.StringLimit;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.store.Database;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.Records;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands that treat a string as single bits. */
final class BitmapCommands {

  private enum Logic {
    AND,
    OR,
    XOR,
    NOT
  }

  private enum Unit {
    BIT,
    BYTE
  }

  /** The bits {@code [from, to)}. */
  private record BitRange(long from, long to) {
    /** Unlike elsewhere, an end before the string counts as its first bit or byte. */
    static BitRange of(Slice string, long start, long stop, Unit unit) {
      long bits = unit == Unit.BIT ? 1 : Byte.SIZE;
      long size = (long) string.length() * Byte.SIZE / bits;
      long first = Math.max(0, start < 0 ? start + size : start);
      long last = Math.min(size - 1, Math.max(0, stop < 0 ? stop + size : stop));
      return first > last ? new BitRange(0, 0) : new BitRange(first * bits, (last + 1) * bits);
    }
  }

  private final StringLimit limit;

  BitmapCommands(StringLimit limit) {
    this.limit = limit;
  }

  void register(CommandTable.Family family) {
    family.add("setbit", 4, WRITE | DENY_OOM, this::setbit).key();
    family.add("getbit", 3, READONLY | FAST, this::getbit).key();
    family.add("bitcount", -2, READONLY, BitmapCommands::bitcount).key();
    family.add("bitpos", -3, READONLY, BitmapCommands::bitpos).key();
    family.add("bitop", -4, WRITE | DENY_OOM, BitmapCommands::bitop).keys(2, -1, 1);
  }

  private void setbit(Call call) {
    long bit = offsetAt(call, 2, 0, limit);
    long value = call.longBetween(3, 0, 1, "ERR bit is not an integer or out of range");
    Slice string = orEmpty(call.db().writeString(call.arg(1)));
    int old = Bits.get(string, bit);
    if (old != value || bit >>> 3 >= string.length()) {
      Bits.set(edit(call, bit), bit, value);
      call.db().publish(EventClass.STRING, "setbit", call.arg(1));
    }
    call.reply().integer(old);
  }

  private void getbit(Call call) {
    long bit = offsetAt(call, 2, 0, limit);
    call.reply().integer(Bits.get(orEmpty(call.db().readString(call.arg(1))), bit));
  }

  private static void bitcount(Call call) {
    byte[] record = call.db().readString(call.arg(1));
    Slice string = orEmpty(record);
    BitRange range = BitRange.of(string, 0, -1, Unit.BYTE);
    if (record != null && call.count() > 2) {
      if (call.count() == 3 || call.count() > 5) {
        throw CommandException.syntax();
      }
      long start = call.longAt(2);
      long stop = call.longAt(3);
      boolean crossed = start < 0 && start > stop;
      range = crossed ? new BitRange(0, 0) : BitRange.of(string, start, stop, unitAt(call, 4));
    }
    call.reply().integer(Bits.count(string, range.from(), range.to()));
  }

  private static void bitpos(Call call) {
    long wanted = call.longAt(2);
    if (wanted != 0 && wanted != 1) {
      throw new CommandException("ERR The bit argument must be 1 or 0.");
    }
    byte[] record = call.db().readString(call.arg(1));
    if (record == null) {
      call.reply().integer(-wanted);
      return;
    }
    if (call.count() > 6) {
      throw CommandException.syntax();
    }
    long start = call.count() > 3 ? call.longAt(3) : 0;
    Unit unit = unitAt(call, 5);
    boolean hasEnd = call.count() > 4;
    Slice string = orEmpty(record);
    BitRange range = BitRange.of(string, start, hasEnd ? call.longAt(4) : -1, unit);
    long found = Bits.find(string, range.from(), range.to(), (int) wanted);
    // Without an end, the string goes on in zeros.
    boolean pastEnd = found < 0 && wanted == 0 && !hasEnd && range.to() > 0;
    call.reply().integer(pastEnd ? range.to() : found);
  }

  private static Unit unitAt(Call call, int index) {
    return index < call.count() ? Keywords.parse(call.arg(index), Unit.values()) : Unit.BYTE;
  }

  private static void bitop(Call call) {
    Logic logic = Keywords.parse(call.arg(1), Logic.values());
    if (logic == Logic.NOT && call.count() != 4) {
      throw new CommandException("ERR BITOP NOT must be called with a single source key.");
    }
    List<Slice> sources = new ArrayList<>();
    for (int key = 3; key < call.count(); key++) {
      sources.add(orEmpty(call.db().readString(call.arg(key))));
    }
    byte[] result = new byte[sources.stream().mapToInt(Slice::length).max().orElse(0)];
    if (logic == Logic.AND) {
      Arrays.fill(result, 0, sources.stream().mapToInt(Slice::length).min().orElse(0), (byte) -1);
    }
    sources.forEach(
        source -> combine(logic, result, source.bytes(), source.offset(), source.length()));
    if (result.length == 0) {
      call.db().delete(call.arg(2));
    } else {
      call.db().setString(call.arg(2), Slice.of(result), Database.NO_EXPIRY);
      call.db().publish(EventClass.STRING, "set", call.arg(2));
    }
    call.reply().integer(result.length);
  }

  private static void combine(Logic logic, byte[] result, byte[] source, int offset, int length) {
    int at = 0;
    for (; at <= length - Long.BYTES; at += Long.BYTES) {
      Words.putLong(
          result, at, apply(logic, Words.getLong(result, at), Words.getLong(source, offset + at)));
    }
    for (; at < length; at++) {
      result[at] = (byte) apply(logic, result[at], source[offset + at]);
    }
  }

  private static long apply(Logic logic, long left, long right) {
    return switch (logic) {
      case AND -> left & right;
      case OR -> left | right;
      case XOR -> left ^ right;
      case NOT -> ~right;
    };
  }

  /** With a field's width, {@code #n} stands for n such fields. */
  static long offsetAt(Call call, int index, int width, StringLimit limit) {
    Slice text = call.arg(index);
    int skipped = width > 0 && text.length() > 0 && text.at(0) == '#' ? 1 : 0;
    long number =
        Decimals.parse(text.bytes(), text.offset() + skipped, text.length() - skipped, -1);
    long scale = skipped == 0 ? 1 : width;
    if (number < 0 || number > (limit.maxBytes() * Byte.SIZE - 1) / scale) {
      throw new CommandException("ERR bit offset is not an integer or out of range");
    }
    return number * scale;
  }

  /** The first argument's string, long enough for {@code lastBit} and counted as changed. */
  static Slice edit(Call call, long lastBit) {
    return orEmpty(call.db().editString(call.arg(1), (int) (lastBit >>> 3) + 1));
  }

  static Slice orEmpty(byte @Nullable [] record) {
    return record == null
        ? new Slice()
        : Slice.of(record, Records.valueOffset(record), Records.valueLength(record));
  }
}
