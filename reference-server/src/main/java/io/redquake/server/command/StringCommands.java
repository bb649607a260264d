package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Flags;
import io.redquake.server.store.Database;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.Keyspace;
import io.redquake.server.store.Records;
import org.jspecify.annotations.Nullable;

/** Commands that read or replace whole strings. */
public final class StringCommands {
  private final Keyspace keyspace;

  private StringCommands(Keyspace keyspace) {
    this.keyspace = keyspace;
  }

  public static void register(Server server) {
    StringCommands strings = new StringCommands(server.keyspace());
    CommandTable.Family family = server.commands().family("string");
    int store = WRITE | DENY_OOM;
    family.add("get", 2, READONLY | FAST, StringCommands::get).key();
    family.add("getdel", 2, WRITE | FAST, StringCommands::getAndDelete).key();
    family.add("getex", -2, WRITE | FAST, strings::getAndExpire).key();
    family.add("getset", 3, store | FAST, StringCommands::getAndSet).key();
    family.add("mget", -2, READONLY | FAST, StringCommands::getMany).keys(1, -1, 1);
    family.add("set", -3, store | Flags.QUICK, strings::set).key();
    family.add("setnx", 3, store | FAST, StringCommands::setIfAbsent).key();
    family.add("setex", 4, store, call -> strings.setExpiring(call, ExpiryUnit.EX)).key();
    family.add("psetex", 4, store, call -> strings.setExpiring(call, ExpiryUnit.PX)).key();
    family.add("mset", -3, store, StringCommands::setMany).keys(1, -1, 2);
    family.add("msetnx", -3, store, StringCommands::setManyIfAbsent).keys(1, -1, 2);
  }

  private static void get(Call call) {
    byte[] record = call.db().readString(call.arg(1));
    if (record == null) {
      call.reply().nullBulk();
    } else {
      call.replyLast(record, Records.valueOffset(record), Records.valueLength(record));
    }
  }

  private static void replyWithOldValue(Call call) {
    reply(call, call.db().readString(call.arg(1)));
  }

  private static void reply(Call call, byte @Nullable [] record) {
    if (record == null) {
      call.reply().nullBulk();
    } else {
      call.reply().bulk(record, Records.valueOffset(record), Records.valueLength(record));
    }
  }

  private static void getAndDelete(Call call) {
    replyWithOldValue(call);
    if (call.db().delete(call.arg(1))) {
      call.propagate("DEL", call.arg(1));
    }
  }

  private static void getAndSet(Call call) {
    replyWithOldValue(call);
    store(call, 1, 2, Database.NO_EXPIRY);
  }

  private static void getMany(Call call) {
    call.reply().array(call.count() - 1);
    for (int i = 1; i < call.count(); i++) {
      reply(call, call.db().readIfString(call.arg(i)));
    }
  }

  private void getAndExpire(Call call) {
    ExpiryUnit unit = null;
    int timeIndex = 0;
    boolean persist = false;
    for (int i = 2; i < call.count(); i++) {
      ExpiryUnit named = ExpiryUnit.named(call, i);
      if (named != null && !persist && (unit == null || unit == named)) {
        unit = named;
        timeIndex = ++i;
      } else if (call.is(i, "persist") && unit == null) {
        persist = true;
      } else {
        throw CommandException.syntax();
      }
    }
    byte[] record = call.db().readString(call.arg(1));
    reply(call, record);
    if (record != null && unit != null) {
      long expiryMillis = unit.positiveExpiry(call, timeIndex, keyspace.nowMillis());
      ExpiryCommands.expireAt(keyspace, call, expiryMillis);
    } else if (record != null && persist && ExpiryCommands.persist(call)) {
      call.propagate("PERSIST", call.arg(1));
    }
  }

  private void set(Call call) {
    if (call.count() == 3) {
      store(call, 1, 2, Database.NO_EXPIRY);
      call.reply().ok();
    } else {
      setWithOptions(call);
    }
  }

  private void setWithOptions(Call call) {
    ExpiryUnit unit = null;
    int timeIndex = 0;
    boolean ifAbsent = false;
    boolean ifPresent = false;
    boolean get = false;
    boolean keepExpiry = false;
    for (int i = 3; i < call.count(); i++) {
      ExpiryUnit named = ExpiryUnit.named(call, i);
      if (named != null && !keepExpiry && (unit == null || unit == named)) {
        unit = named;
        timeIndex = ++i;
      } else if (call.is(i, "nx") && !ifPresent) {
        ifAbsent = true;
      } else if (call.is(i, "xx") && !ifAbsent) {
        ifPresent = true;
      } else if (call.is(i, "get")) {
        get = true;
      } else if (call.is(i, "keepttl") && unit == null) {
        keepExpiry = true;
      } else {
        throw CommandException.syntax();
      }
    }
    long expiryMillis = keepExpiry ? Database.KEEP_EXPIRY : Database.NO_EXPIRY;
    if (unit != null) {
      expiryMillis = unit.positiveExpiry(call, timeIndex, keyspace.nowMillis());
    }
    if (get) {
      replyWithOldValue(call);
    }
    boolean stores =
        !(ifAbsent || ifPresent) || ifPresent == (call.db().write(call.arg(1)) != null);
    if (stores) {
      store(call, 1, 2, expiryMillis);
    }
    if (stores && !get) {
      call.reply().ok();
    } else if (!get) {
      call.reply().nullBulk();
    }
  }

  private static void setIfAbsent(Call call) {
    boolean absent = call.db().write(call.arg(1)) == null;
    if (absent) {
      store(call, 1, 2, Database.NO_EXPIRY);
    }
    call.reply().integer(absent);
  }

  private void setExpiring(Call call, ExpiryUnit unit) {
    store(call, 1, 3, unit.positiveExpiry(call, 2, keyspace.nowMillis()));
    call.reply().ok();
  }

  private static void setMany(Call call) {
    requirePairs(call);
    storePairs(call);
    call.reply().ok();
  }

  private static void setManyIfAbsent(Call call) {
    requirePairs(call);
    for (int i = 1; i < call.count(); i += 2) {
      if (call.db().write(call.arg(i)) != null) {
        call.reply().integer(0);
        return;
      }
    }
    storePairs(call);
    call.reply().integer(1);
  }

  private static void requirePairs(Call call) {
    if (call.count() % 2 == 0) {
      throw call.wrongArity();
    }
  }

  private static void storePairs(Call call) {
    for (int i = 1; i < call.count(); i += 2) {
      store(call, i, i + 1, Database.NO_EXPIRY);
    }
  }

  private static void store(Call call, int keyIndex, int valueIndex, long expiryMillis) {
    Slice key = call.arg(keyIndex);
    Database db = call.db();
    call.setString(key, valueIndex, expiryMillis);
    db.publish(EventClass.STRING, "set", key);
    if (expiryMillis > 0) {
      db.publish(EventClass.GENERIC, "expire", key);
      if (call.isPropagating()) {
        call.propagate("SET", key, call.arg(valueIndex), "PXAT", expiryMillis);
      }
    }
  }
}
