package io.redquake.server.command;

import io.redquake.server.Server;
import io.redquake.server.dispatch.Flags;

/** Commands about the connection itself. */
public final class ConnectionCommands {
  private ConnectionCommands() {}

  public static void register(Server server) {
    server
        .commands()
        .family("connection")
        .add("ping", -1, Flags.FAST, call -> call.reply().status("PONG"));
    server.config().text("enable-debug-command", "no");
    server.commands().family("server").add("debug", -2, Flags.ADMIN, server.debug()::handle);
  }
}
