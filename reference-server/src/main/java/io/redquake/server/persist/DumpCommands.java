package io.redquake.server.persist;

import io.redquake.protocol.rdb.Payload;
import io.redquake.protocol.rdb.RdbKey;
import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Flags;
import io.redquake.server.store.Container;
import io.redquake.server.store.Database;
import io.redquake.server.store.Entry;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.Keyspace;
import java.io.IOException;

/** DUMP and RESTORE. */
final class DumpCommands {
  private final Server server;
  private final Keyspace keyspace;
  private final PersistSettings settings;

  private static final class Options {
    boolean replace;
    boolean absolute;
    long idleSeconds = RdbKey.ABSENT;
    int frequency = RdbKey.ABSENT;
  }

  DumpCommands(Server server, PersistSettings settings) {
    this.server = server;
    this.keyspace = server.keyspace();
    this.settings = settings;
  }

  void register(CommandTable.Family family) {
    family.add("dump", 2, Flags.READONLY, this::dump).key();
    family.add("restore", -4, Flags.WRITE | Flags.DENY_OOM, this::restore).key();
  }

  /** How much of a dump the key's value takes. */
  static long valueBytes(Entry entry, boolean compress) {
    return payload(entry, compress).length - 1L - Payload.TRAILER_BYTES;
  }

  private static byte[] payload(Entry entry, boolean compress) {
    return Payload.write(
        compress,
        writer -> {
          writer.type(SavedKey.rdbType(entry.type()));
          if (entry.value() instanceof Container collection) {
            SavedKey.writeElements(writer, entry.type(), collection.cursor());
          } else {
            SavedKey.write(writer, entry.string());
          }
        });
  }

  private void dump(Call call) {
    Entry entry = call.db().read(call.arg(1));
    call.reply().bulkOrNull(entry == null ? null : payload(entry, settings.compression.get()));
  }

  private void restore(Call call) {
    Options options = options(call);
    Database database = call.db();
    if (!options.replace && database.write(call.arg(1)) != null) {
      throw new CommandException("BUSYKEY Target key name already exists.");
    }
    long ttl = atLeastZero(call, 2, "TTL");
    ValueBuilder value = read(call.bytes(3));
    long now = keyspace.nowMillis();
    long expiry = options.absolute ? ttl : now + Math.min(ttl, Long.MAX_VALUE - now);
    if (ttl != 0 && expiry <= now && !keyspace.isLoading()) {
      if (database.delete(call.arg(1))) {
        call.propagate("DEL", call.arg(1));
      }
    } else {
      database.remove(call.arg(1));
      long stored = ttl == 0 ? Database.NO_EXPIRY : expiry;
      value.store(database, call.arg(1), stored, options.idleSeconds, options.frequency);
      database.publish(EventClass.GENERIC, "restore", call.arg(1));
      if (ttl != 0 && !options.absolute) {
        propagateWithExpiry(call, expiry);
      }
    }
    call.reply().ok();
  }

  private static void propagateWithExpiry(Call call, long expiry) {
    Object[] words = new Object[call.count() + 1];
    for (int i = 0; i < call.count(); i++) {
      words[i] = i == 2 ? expiry : call.arg(i);
    }
    words[call.count()] = "ABSTTL";
    call.propagate(words);
  }

  private ValueBuilder read(byte[] payload) {
    if (!Payload.isIntact(payload)) {
      throw new CommandException("ERR DUMP payload version or checksum are wrong");
    }
    try {
      ValueBuilder value = Payload.readValue(payload, type -> new ValueBuilder(server, type));
      if (value.isEmpty()) {
        throw new IOException("No key holds an empty collection");
      }
      return value;
    } catch (IOException damaged) {
      throw new CommandException("ERR Bad data format");
    }
  }

  private static Options options(Call call) {
    Options options = new Options();
    for (int i = 4; i < call.count(); i++) {
      boolean hasValue = i + 1 < call.count();
      if (call.is(i, "replace")) {
        options.replace = true;
      } else if (call.is(i, "absttl")) {
        options.absolute = true;
      } else if (call.is(i, "idletime") && hasValue && options.frequency == RdbKey.ABSENT) {
        options.idleSeconds = atLeastZero(call, ++i, "IDLETIME");
      } else if (call.is(i, "freq") && hasValue && options.idleSeconds == RdbKey.ABSENT) {
        long frequency = call.longAt(++i);
        if (frequency < 0 || frequency > 255) {
          throw new CommandException("ERR Invalid FREQ value, must be >= 0 and <= 255");
        }
        options.frequency = (int) frequency;
      } else {
        throw CommandException.syntax();
      }
    }
    return options;
  }

  private static long atLeastZero(Call call, int index, String what) {
    long value = call.longAt(index);
    if (value < 0) {
      throw new CommandException("ERR Invalid " + what + " value, must be >= 0");
    }
    return value;
  }
}
