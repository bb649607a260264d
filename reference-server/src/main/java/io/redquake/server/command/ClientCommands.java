package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.ADMIN;
import static io.redquake.server.dispatch.Flags.LOADING;
import static io.redquake.server.dispatch.Flags.NO_SCRIPT;
import static io.redquake.server.dispatch.Flags.STALE;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Command;

/** CLIENT, with those of its subcommands that change a connection or hold it back. */
public final class ClientCommands {
  private final Server server;

  private ClientCommands(Server server) {
    this.server = server;
  }

  public static void register(Server server, PubSub pubSub) {
    ClientCommands clients = new ClientCommands(server);
    ClientList list = new ClientList(server, pubSub);
    Command client = server.commands().family("connection").container("client");
    int own = NO_SCRIPT | LOADING | STALE;
    int admin = own | ADMIN;
    client
        .sub("id", 2, own, call -> call.reply().integer(call.client().id()))
        .help("", "The id of this connection.");
    client
        .sub("info", 2, own, call -> call.reply().verbatim(list.describe(call.client())))
        .help("", "Describe this connection.");
    client
        .sub("list", -2, admin, list::list)
        .help("[TYPE <type> | ID <id> ...]", "Describe connections.");
    client.sub("getname", 2, own, ClientCommands::getName).help("", "The name of this connection.");
    client.sub("setname", 3, own, ClientCommands::setName).help("<name>", "Name this connection.");
    client
        .sub("setinfo", 4, own, ClientCommands::setInfo)
        .help("LIB-NAME|LIB-VER <value>", "Say which library is calling.");
    client
        .sub("reply", 3, own, ClientCommands::setReplyMode)
        .help("ON|OFF|SKIP", "Turn replies on or off, or skip the next.");
    client
        .sub("no-touch", 3, own, call -> call.client().setNoTouch(toggle(call)))
        .help("ON|OFF", "Read keys without that counting as an access.");
    client
        .sub("no-evict", 3, admin, call -> call.client().labels().noEvict = toggle(call))
        .help("ON|OFF", "Exempt this connection from maxmemory-clients.");
    client
        .sub("kill", -3, admin, call -> ClientKill.kill(call, server.clients()))
        .help("<ip:port> | ID|ADDR|LADDR|TYPE|USER|SKIPME <value> ...", "Close connections.");
    client
        .sub("unblock", -3, admin, clients::unblock)
        .help("<id> [TIMEOUT|ERROR]", "End another client's blocking command.");
    client
        .sub("pause", -3, admin, clients::pause)
        .help("<milliseconds> [WRITE|ALL]", "Hold commands back.");
    client.sub("unpause", 2, admin, clients::unpause).help("", "End the pause.");
    server.lifecycle().onCron(server.dispatcher().pause()::endIfDue);
  }

  /** A word that can stand in a line of CLIENT LIST. */
  static String label(Call call, int index, String what) {
    String text = call.text(index);
    if (text.chars().anyMatch(character -> character < '!' || character > '~')) {
      throw new CommandException(
          "ERR " + what + " cannot contain spaces, newlines or special characters.");
    }
    return text;
  }

  private static void getName(Call call) {
    String name = call.client().labels().name;
    call.reply().bulkOrNull(name.isEmpty() ? null : Slice.of(name).bytes());
  }

  private static void setName(Call call) {
    call.client().labels().name = label(call, 2, "Client names");
    call.reply().ok();
  }

  private static void setInfo(Call call) {
    if (call.is(2, "lib-name")) {
      call.client().labels().libraryName = label(call, 3, call.text(2));
    } else if (call.is(2, "lib-ver")) {
      call.client().labels().libraryVersion = label(call, 3, call.text(2));
    } else {
      throw new CommandException("ERR Unrecognized option '" + call.excerpt(2) + "'");
    }
    call.reply().ok();
  }

  private static boolean toggle(Call call) {
    if (!call.is(2, "on") && !call.is(2, "off")) {
      throw CommandException.syntax();
    }
    call.reply().ok();
    return call.is(2, "on");
  }

  private static void setReplyMode(Call call) {
    Client client = call.client();
    if (!call.is(2, "skip")) {
      client.setReplyMode(toggle(call) ? Client.ReplyMode.ON : Client.ReplyMode.OFF);
    } else if (client.replyMode() != Client.ReplyMode.OFF) {
      client.setReplyMode(Client.ReplyMode.SKIP);
    }
  }

  private void unblock(Call call) {
    if (call.count() > 4) {
      throw call.subcommandSyntax();
    }
    String error = null;
    if (call.count() == 4 && call.is(3, "error")) {
      error = "UNBLOCKED client unblocked via CLIENT UNBLOCK";
    } else if (call.count() == 4 && !call.is(3, "timeout")) {
      throw new CommandException("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
    }
    Client target = server.clients().find(call.longAt(2));
    Client.Blocker blocker = target == null ? null : target.blocker();
    call.reply().integer(blocker != null && blocker.interrupt(error));
  }

  private void pause(Call call) {
    if (call.count() > 4) {
      throw call.subcommandSyntax();
    }
    boolean all = call.count() == 3 || call.is(3, "all");
    if (!all && !call.is(3, "write")) {
      throw new CommandException("ERR CLIENT PAUSE mode must be WRITE or ALL");
    }
    long millis = call.timeoutMillisAt(2);
    server.dispatcher().pause().begin(System.currentTimeMillis() + millis, all);
    call.reply().ok();
  }

  private void unpause(Call call) {
    server.dispatcher().pause().end();
    call.reply().ok();
  }
}
