package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.Server;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.store.Database;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.Records;

/** Commands that read or replace whole strings. */
public final class StringCommands {
  private StringCommands() {}

  public static void register(Server server) {
    CommandTable.Family family = server.commands().family("string");
    family.add("get", 2, READONLY | FAST, StringCommands::get).key();
    family.add("set", 3, WRITE | DENY_OOM, StringCommands::set).key();
  }

  private static void get(Call call) {
    byte[] record = call.db().readString(call.arg(1));
    if (record == null) {
      call.reply().nullBulk();
    } else {
      call.reply().bulk(record, Records.valueOffset(record), Records.valueLength(record));
    }
  }

  private static void set(Call call) {
    call.db().setString(call.arg(1), call.arg(2), Database.NO_EXPIRY);
    call.db().publish(EventClass.STRING, "set", call.arg(1));
    call.reply().ok();
  }
}
