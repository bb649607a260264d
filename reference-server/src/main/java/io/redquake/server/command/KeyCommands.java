package io.redquake.server.command;

import io.redquake.server.Server;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Flags;

/** Commands on keys of any type. */
public final class KeyCommands {
  private KeyCommands() {}

  public static void register(Server server) {
    server
        .commands()
        .family("generic")
        .add("del", -2, Flags.WRITE, KeyCommands::delete)
        .keys(1, -1, 1);
  }

  private static void delete(Call call) {
    int deleted = 0;
    for (int i = 1; i < call.count(); i++) {
      deleted += call.db().delete(call.arg(i)) ? 1 : 0;
    }
    call.reply().integer(deleted);
  }
}
