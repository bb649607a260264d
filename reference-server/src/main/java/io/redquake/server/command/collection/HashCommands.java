package io.redquake.server.command.collection;

import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.protocol.resp.Decimals;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.number.LongDouble;
import io.redquake.server.store.Cursor;
import io.redquake.server.store.EncodingLimits;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.HashValue;
import org.jspecify.annotations.Nullable;

/** The commands for hashes. */
final class HashCommands {
  private final EncodingLimits limits;

  private final byte[] digits = new byte[Decimals.MAX_LONG_LENGTH];

  HashCommands(EncodingLimits limits) {
    this.limits = limits;
  }

  void register(CommandTable.Family family) {
    int grows = WRITE | DENY_OOM | FAST;
    family.add("hset", -4, grows, call -> call.reply().integer(setPairs(call))).key();
    family.add("hmset", -4, grows, this::hmset).key();
    family.add("hsetnx", 4, grows, this::hsetnx).key();
    family.add("hincrby", 4, grows, this::hincrby).key();
    family.add("hincrbyfloat", 4, grows, this::hincrbyfloat).key();
    family
        .add(
            "hdel",
            -3,
            WRITE | FAST,
            call -> Elements.remove(call, HashValue.class, EventClass.HASH, HashValue::remove))
        .key();
    family.add("hget", 3, READONLY | FAST, call -> replyValue(call, read(call), 2)).key();
    family.add("hmget", -3, READONLY | FAST, HashCommands::hmget).key();
    family.add("hexists", 3, READONLY | FAST, HashCommands::hexists).key();
    family.add("hstrlen", 3, READONLY | FAST, HashCommands::hstrlen).key();
    family.add("hlen", 2, READONLY | FAST, call -> Elements.count(call, HashValue.class)).key();
    family.add("hkeys", 2, READONLY, call -> list(call, true, false)).key();
    family.add("hvals", 2, READONLY, call -> list(call, false, true)).key();
    family.add("hgetall", 2, READONLY, call -> list(call, true, true)).key();
    family.add("hscan", -3, READONLY, call -> Elements.scan(call, HashValue.class)).key();
    family
        .add("hrandfield", -2, READONLY, call -> Elements.pick(call, HashValue.class, "withvalues"))
        .key();
  }

  private void hmset(Call call) {
    setPairs(call);
    call.reply().ok();
  }

  /** Returns the number of new fields. */
  private int setPairs(Call call) {
    if (call.count() % 2 == 1) {
      throw call.wrongArity();
    }
    HashValue hash = writeOrCreate(call);
    int pairs = call.count() / 2 - 1;
    hash.expect(pairs, limits);
    int added = 0;
    for (int i = 2; i < call.count(); i += 2) {
      added += hash.put(call.arg(i), call.arg(i + 1), limits) ? 1 : 0;
    }
    changed(call, hash, "hset", pairs);
    return added;
  }

  private void hsetnx(Call call) {
    HashValue hash = writeOrCreate(call);
    boolean absent = hash.find(call.arg(2)) < 0;
    if (absent) {
      hash.put(call.arg(2), call.arg(3), limits);
      changed(call, hash, "hset", 1);
    }
    call.reply().integer(absent);
  }

  private void hincrby(Call call) {
    long increment = call.longAt(3);
    HashValue hash = writeOrCreate(call);
    int index = hash.find(call.arg(2));
    long sum;
    try {
      sum = Math.addExact(index < 0 ? 0 : asInteger(hash.value(index)), increment);
    } catch (ArithmeticException e) {
      throw new CommandException("ERR increment or decrement would overflow");
    }
    Slice text = Slice.of(digits, 0, Decimals.write(sum, digits, 0));
    if (index < 0) {
      hash.put(call.arg(2), text, limits);
    } else {
      hash.setValue(index, text, limits);
    }
    changed(call, hash, "hincrby", 1);
    call.reply().integer(sum);
  }

  private static long asInteger(Slice text) {
    long value = Decimals.parse(text.bytes(), text.offset(), text.length(), 0);
    if (value == 0 && !text.is("0")) {
      throw new CommandException("ERR hash value is not an integer");
    }
    return value;
  }

  private void hincrbyfloat(Call call) {
    LongDouble increment = asFloat(call.arg(3), CommandException.notAFloat().reply());
    if (!increment.isFinite()) {
      throw new CommandException("ERR value is NaN or Infinity");
    }
    HashValue hash = writeOrCreate(call);
    int index = hash.find(call.arg(2));
    LongDouble sum =
        increment.plus(
            index < 0
                ? LongDouble.ZERO
                : asFloat(hash.value(index), "ERR hash value is not a float"));
    if (!sum.isFinite()) {
      throw new CommandException("ERR increment would produce NaN or Infinity");
    }
    Slice text = Slice.of(sum.toBytes());
    hash.put(call.arg(2), text, limits);
    changed(call, hash, "hincrbyfloat", 1);
    call.propagate("HSET", call.arg(1), call.arg(2), text);
    call.reply().bulk(text);
  }

  private static LongDouble asFloat(Slice text, String error) {
    LongDouble value = LongDouble.parse(text.bytes(), text.offset(), text.length());
    if (value == null) {
      throw new CommandException(error);
    }
    return value;
  }

  private static void hmget(Call call) {
    HashValue hash = read(call);
    call.reply().array(call.count() - 2L);
    for (int i = 2; i < call.count(); i++) {
      replyValue(call, hash, i);
    }
  }

  private static void hexists(Call call) {
    call.reply().integer(valueOf(read(call), call.arg(2)) != null);
  }

  private static void hstrlen(Call call) {
    Slice value = valueOf(read(call), call.arg(2));
    call.reply().integer(value == null ? 0 : value.length());
  }

  private static void replyValue(Call call, @Nullable HashValue hash, int fieldIndex) {
    Slice value = valueOf(hash, call.arg(fieldIndex));
    if (value == null) {
      call.reply().nullBulk();
    } else {
      call.reply().bulk(value);
    }
  }

  private static @Nullable Slice valueOf(@Nullable HashValue hash, Slice field) {
    int index = hash == null ? -1 : hash.find(field);
    return hash == null || index < 0 ? null : hash.value(index);
  }

  private static void list(Call call, boolean fields, boolean values) {
    HashValue hash = read(call);
    Reply reply = call.reply();
    int size = hash == null ? 0 : hash.size();
    if (fields && values) {
      reply.map(size);
    } else {
      reply.array(size);
    }
    if (hash == null) {
      return;
    }
    for (Cursor pair = hash.cursor(); pair.next(); ) {
      if (fields) {
        reply.bulk(pair.element());
      }
      if (values) {
        reply.bulk(pair.value());
      }
    }
  }

  private static @Nullable HashValue read(Call call) {
    return call.read(1, HashValue.class);
  }

  private static HashValue writeOrCreate(Call call) {
    HashValue hash = call.write(1, HashValue.class);
    return hash != null ? hash : new HashValue();
  }

  private static void changed(Call call, HashValue hash, String event, int changes) {
    call.db().changed(call.arg(1), hash, EventClass.HASH, event, changes);
  }
}
