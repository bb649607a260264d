package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Command;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.store.Database;
import io.redquake.server.store.Entry;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.Keyspace;
import java.util.function.BiConsumer;

/** Commands on keys of any type. */
public final class KeyCommands {
  private final Keyspace keyspace;

  private KeyCommands(Keyspace keyspace) {
    this.keyspace = keyspace;
  }

  public static void register(Server server) {
    KeyCommands keys = new KeyCommands(server.keyspace());
    CommandTable.Family family = server.commands().family("generic");
    family.add("del", -2, WRITE, KeyCommands::delete).keys(1, -1, 1);
    family.add("unlink", -2, WRITE | FAST, KeyCommands::delete).keys(1, -1, 1);
    family.add("exists", -2, READONLY | FAST, call -> count(call, false)).keys(1, -1, 1);
    family.add("touch", -2, READONLY | FAST, call -> count(call, true)).keys(1, -1, 1);
    family.add("type", 2, READONLY | FAST, KeyCommands::type).key();
    family.add("rename", 3, WRITE, KeyCommands::rename).keys(1, 2, 1);
    family.add("renamenx", 3, WRITE | FAST, KeyCommands::renameIfAbsent).keys(1, 2, 1);
    family.add("copy", -3, WRITE | DENY_OOM, keys::copy).keys(1, 2, 1);
    family.add("move", 3, WRITE | FAST, keys::move).key();
    Command object = family.container("object");
    describe(
        object,
        "encoding",
        "Say how the value is stored.",
        (reply, entry) -> reply.bulk(entry.encoding()));
    describe(
        object, "refcount", "Always 1: values are not shared.", (reply, _) -> reply.integer(1));
    describe(object, "idletime", "Seconds since the last access.", keys::idleTime);
    describe(object, "freq", "The logarithmic access counter.", keys::frequency);
  }

  private static void delete(Call call) {
    int deleted = 0;
    for (int i = 1; i < call.count(); i++) {
      deleted += call.db().delete(call.arg(i)) ? 1 : 0;
    }
    call.reply().integer(deleted);
  }

  private static void count(Call call, boolean touch) {
    int found = 0;
    for (int i = 1; i < call.count(); i++) {
      Entry entry = touch ? call.db().touch(call.arg(i)) : call.db().inspect(call.arg(i));
      found += entry == null ? 0 : 1;
    }
    call.reply().integer(found);
  }

  private static void type(Call call) {
    Entry entry = call.db().inspect(call.arg(1));
    call.reply().status(entry == null ? "none" : entry.type().label());
  }

  private static void rename(Call call) {
    tryRename(call, true);
    call.reply().ok();
  }

  private static void renameIfAbsent(Call call) {
    call.reply().integer(tryRename(call, false));
  }

  private static boolean tryRename(Call call, boolean replace) {
    Database db = call.db();
    Entry source = db.write(call.arg(1));
    if (source == null) {
      throw CommandException.noSuchKey();
    }
    if (call.arg(1).equals(call.arg(2)) || (!replace && db.write(call.arg(2)) != null)) {
      return false;
    }
    db.remove(call.arg(2));
    db.moveIn(call.arg(2), db, source);
    db.publish(EventClass.GENERIC, "rename_from", call.arg(1));
    db.publish(EventClass.GENERIC, "rename_to", call.arg(2));
    return true;
  }

  private void copy(Call call) {
    Database target = call.db();
    boolean replace = false;
    for (int i = 3; i < call.count(); i++) {
      if (call.is(i, "replace")) {
        replace = true;
      } else if (call.is(i, "db") && i + 1 < call.count()) {
        target = DatabaseCommands.numbered(keyspace, call.intAt(++i));
      } else {
        throw CommandException.syntax();
      }
    }
    if (target.index() == call.db().index() && call.arg(1).equals(call.arg(2))) {
      throw sameObject();
    }
    Entry source = call.db().read(call.arg(1));
    if (source == null || (!replace && target.write(call.arg(2)) != null)) {
      call.reply().integer(0);
      return;
    }
    target.remove(call.arg(2));
    target.copyIn(call.arg(2), source);
    target.publish(EventClass.GENERIC, "copy_to", call.arg(2));
    call.reply().integer(1);
  }

  private void move(Call call) {
    Database target = DatabaseCommands.numbered(keyspace, call.intAt(2));
    if (target.index() == call.db().index()) {
      throw sameObject();
    }
    Slice key = call.arg(1);
    Entry source = call.db().write(key);
    if (source == null || target.write(key) != null) {
      call.reply().integer(0);
      return;
    }
    target.moveIn(key, call.db(), source);
    call.db().publish(EventClass.GENERIC, "move_from", key);
    target.publish(EventClass.GENERIC, "move_to", key);
    call.reply().integer(1);
  }

  private static CommandException sameObject() {
    return new CommandException("ERR source and destination objects are the same");
  }

  private static void describe(
      Command object, String name, String help, BiConsumer<Reply, Entry> answer) {
    Command.Handler handler =
        call -> {
          Entry entry = call.db().inspect(call.arg(2));
          if (entry == null) {
            call.reply().nullBulk();
          } else {
            answer.accept(call.reply(), entry);
          }
        };
    object.sub(name, 3, READONLY, handler).keys(2, 2, 1).help("<key>", help);
  }

  private void idleTime(Reply reply, Entry entry) {
    if (keyspace.access().policy().countsFrequency()) {
      throw untracked("selected, idle time");
    }
    reply.integer(keyspace.access().idleSeconds(entry));
  }

  private void frequency(Reply reply, Entry entry) {
    if (!keyspace.access().policy().countsFrequency()) {
      throw untracked("not selected, access frequency");
    }
    reply.integer(keyspace.access().frequency(entry));
  }

  private static CommandException untracked(String what) {
    return new CommandException(
        "ERR An LFU maxmemory policy is "
            + what
            + " not tracked. Please note that when switching between policies at runtime LRU and"
            + " LFU data will take some time to adjust.");
  }
}
