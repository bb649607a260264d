package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.LOADING;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.STALE;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Glob;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.store.Database;
import io.redquake.server.store.Entry;
import io.redquake.server.store.Keyspace;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Commands on whole databases. */
public final class DatabaseCommands {
  private static final int MAX_RANDOM_TRIES_WHILE_PAUSED = 100;

  private final Keyspace keyspace;

  private DatabaseCommands(Keyspace keyspace) {
    this.keyspace = keyspace;
  }

  public static void register(Server server) {
    DatabaseCommands databases = new DatabaseCommands(server.keyspace());
    CommandTable.Family generic = server.commands().family("generic");
    generic.add("keys", 2, READONLY, DatabaseCommands::keys);
    generic.add("scan", -2, READONLY, DatabaseCommands::scan);
    generic.add("randomkey", 1, READONLY, databases::randomKey);
    CommandTable.Family family = server.commands().family("server");
    family.add("dbsize", 1, READONLY | FAST, call -> call.reply().integer(call.db().size()));
    family.add("flushdb", -1, WRITE, call -> flush(call, call.db()::flush));
    family.add("flushall", -1, WRITE, call -> flushAll(call, server));
    family.add("swapdb", 3, WRITE | FAST, databases::swap);
    server
        .commands()
        .family("connection")
        .add("select", 2, LOADING | STALE | FAST, databases::select);
  }

  static Database numbered(Keyspace keyspace, long index) {
    if (index < 0 || index >= keyspace.databaseCount()) {
      throw new CommandException("ERR DB index is out of range");
    }
    return keyspace.database((int) index);
  }

  private void select(Call call) {
    call.client().select(numbered(keyspace, call.intAt(1)));
    call.reply().ok();
  }

  private void swap(Call call) {
    long first =
        call.longBetween(1, Integer.MIN_VALUE, Integer.MAX_VALUE, "ERR invalid first DB index");
    long second =
        call.longBetween(2, Integer.MIN_VALUE, Integer.MAX_VALUE, "ERR invalid second DB index");
    keyspace.swap(numbered(keyspace, first), numbered(keyspace, second));
    call.reply().ok();
  }

  private static void flushAll(Call call, Server server) {
    flush(call, server.keyspace()::flushAll);
    server.lifecycle().flushedAll();
  }

  private static void flush(Call call, Runnable flush) {
    if (!call.endsWithFlushMode(1)) {
      throw CommandException.syntax();
    }
    flush.run();
    call.forcePropagation();
    call.reply().ok();
  }

  private static void keys(Call call) {
    Database db = call.db();
    Slice pattern = call.arg(1);
    boolean all = pattern.is("*");
    int mark = call.reply().begin();
    long[] found = {0};
    Consumer<Entry> visitor =
        entry -> {
          if ((all || Glob.matches(pattern, entry.key())) && !db.hasExpired(entry)) {
            call.reply().bulk(entry.key());
            found[0]++;
          }
        };
    long cursor = 0;
    do {
      cursor = db.scan(cursor, Integer.MAX_VALUE, visitor);
    } while (cursor != 0);
    call.reply().endArray(mark, found[0]);
  }

  private static void scan(Call call) {
    long cursor = ScanRequest.cursor(call, 1) & 0xffff_ffffL;
    ScanRequest request = ScanRequest.parse(call, 2, true);
    List<Entry> entries = new ArrayList<>();
    long stepsLeft = 10L * request.count();
    do {
      cursor = call.db().scan(cursor, request.count() - entries.size(), entries::add);
    } while (cursor != 0 && entries.size() < request.count() && --stepsLeft > 0);
    entries.removeIf(entry -> !isWanted(call.db(), request, entry));
    call.reply().array(2);
    call.reply().bulk(cursor);
    call.reply().array(entries.size());
    entries.forEach(entry -> call.reply().bulk(entry.key()));
  }

  private static boolean isWanted(Database db, ScanRequest request, Entry entry) {
    Slice key = entry.key();
    if (!request.matches(key.bytes(), key.offset(), key.length())) {
      return false;
    }
    // Looking an expired key up removes it.
    if (db.hasExpired(entry) && db.peek(key) == null) {
      return false;
    }
    return request.type() == null || request.type().is(entry.type().label());
  }

  private void randomKey(Call call) {
    int tries = keyspace.areRemovalsPaused() ? MAX_RANDOM_TRIES_WHILE_PAUSED : Integer.MAX_VALUE;
    Entry entry = call.db().randomEntry();
    while (entry != null && call.db().peek(entry.key()) == null && --tries > 0) {
      entry = call.db().randomEntry();
    }
    if (entry == null) {
      call.reply().nullBulk();
    } else {
      call.reply().bulk(entry.key());
    }
  }
}
