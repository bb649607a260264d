package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.ALLOW_BUSY;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.LOADING;
import static io.redquake.server.dispatch.Flags.NOT_QUEUED;
import static io.redquake.server.dispatch.Flags.NO_SCRIPT;
import static io.redquake.server.dispatch.Flags.SKIP_SLOWLOG;
import static io.redquake.server.dispatch.Flags.STALE;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Dispatcher;

/** MULTI, EXEC and WATCH. The dispatcher does the queueing. */
public final class TransactionCommands {
  private TransactionCommands() {}

  public static void register(Server server) {
    CommandTable.Family family = server.commands().family("transactions");
    Dispatcher dispatcher = server.dispatcher();
    int always = NO_SCRIPT | LOADING | STALE;
    int control = always | FAST | ALLOW_BUSY | NOT_QUEUED;
    family.add("multi", 1, control, TransactionCommands::multi);
    family.add("exec", 1, always | SKIP_SLOWLOG | NOT_QUEUED, call -> exec(call, dispatcher));
    family.add("discard", 1, control, TransactionCommands::discard);
    family.add("watch", -2, control, TransactionCommands::watch).keys(1, -1, 1);
    family.add("unwatch", 1, always | FAST | ALLOW_BUSY, TransactionCommands::unwatch);
  }

  private static void multi(Call call) {
    if (call.client().isInMulti()) {
      throw new CommandException("ERR MULTI calls can not be nested");
    }
    call.client().beginTransaction();
    call.reply().ok();
  }

  private static void exec(Call call, Dispatcher dispatcher) {
    Client client = call.client();
    if (!client.isInMulti()) {
      throw new CommandException("ERR EXEC without MULTI");
    }
    if (client.transaction().isDoomed()) {
      client.endTransaction();
      throw new CommandException("EXECABORT Transaction discarded because of previous errors.");
    }
    if (client.watcher().sawChange()) {
      client.endTransaction();
      call.reply().nullArray();
    } else {
      dispatcher.executeTransaction(client);
    }
  }

  private static void discard(Call call) {
    if (!call.client().isInMulti()) {
      throw new CommandException("ERR DISCARD without MULTI");
    }
    call.client().endTransaction();
    call.reply().ok();
  }

  private static void watch(Call call) {
    if (call.client().isInMulti()) {
      throw new CommandException("ERR WATCH inside MULTI is not allowed");
    }
    for (int i = 1; i < call.count(); i++) {
      call.client().watcher().watch(call.db(), call.arg(i));
    }
    call.reply().ok();
  }

  private static void unwatch(Call call) {
    call.client().watcher().clear();
    call.reply().ok();
  }
}
