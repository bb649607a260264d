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
import io.redquake.server.dispatch.Link;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** CLIENT: naming, listing, pausing and ending connections. */
public final class ClientCommands {
  private final Server server;
  private final PubSub pubSub;

  private ClientCommands(Server server, PubSub pubSub) {
    this.server = server;
    this.pubSub = pubSub;
  }

  public static void register(Server server, PubSub pubSub) {
    ClientCommands clients = new ClientCommands(server, pubSub);
    Command client = server.commands().family("connection").container("client");
    int own = NO_SCRIPT | LOADING | STALE;
    int admin = own | ADMIN;
    client
        .sub("id", 2, own, call -> call.reply().integer(call.client().id()))
        .help("", "The id of this connection.");
    client
        .sub("info", 2, own, call -> call.reply().verbatim(clients.describe(call.client())))
        .help("", "Describe this connection.");
    client
        .sub("list", -2, admin, clients::list)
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
        .sub("kill", -3, admin, clients::kill)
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

  private void list(Call call) {
    List<Client> listed = server.clients().all();
    if (call.count() == 4 && call.is(2, "type")) {
      listed.removeIf(ofType(call, 3).negate());
    } else if (call.count() > 3 && call.is(2, "id")) {
      listed.clear();
      for (int i = 3; i < call.count(); i++) {
        Client client = server.clients().find(call.longAt(i, "ERR Invalid client ID"));
        if (client != null) {
          listed.add(client);
        }
      }
    } else if (call.count() != 2) {
      throw CommandException.syntax();
    }
    call.reply().verbatim(listed.stream().map(this::describe).collect(Collectors.joining()));
  }

  private static Predicate<Client> ofType(Call call, int index) {
    return switch (call.text(index).toLowerCase(Locale.ROOT)) {
      case "normal" -> client -> client.subscriptions() == 0 && client.role() == Client.Role.NORMAL;
      case "pubsub" -> client -> client.subscriptions() > 0;
      case "replica", "slave" -> client -> client.role() == Client.Role.REPLICA;
      case "master" -> _ -> false;
      default ->
          throw new CommandException("ERR Unknown client type '" + call.excerpt(index) + "'");
    };
  }

  private String describe(Client client) {
    Link link = linkOf(client);
    long now = System.currentTimeMillis();
    Command last = client.lastCommand();
    return String.join(
        " ",
        "id=" + client.id(),
        "addr=" + link.remoteAddress(),
        "laddr=" + link.localAddress(),
        "fd=-1",
        "name=" + client.labels().name,
        "age=" + (now - client.createdMillis()) / 1_000,
        "idle=" + (now - link.lastActiveMillis()) / 1_000,
        "flags=" + flags(client),
        "db=" + client.db().index(),
        "sub=" + pubSub.channels.countOf(client),
        "psub=" + pubSub.patterns.countOf(client),
        "ssub=" + pubSub.shardChannels.countOf(client),
        "multi=" + (client.isInMulti() ? client.transaction().size() : -1),
        "qbuf=" + link.unreadBytes(),
        "qbuf-free=0 argv-mem=0",
        "multi-mem=" + client.transaction().heapBytes(),
        "obl=0 oll=0",
        "omem=" + link.unsentBytes(),
        "tot-mem=" + link.heapBytes(),
        "events=r",
        "cmd=" + (last == null ? "NULL" : last.name()),
        "user=default redir=-1",
        "resp=" + (client.reply().isResp3() ? 3 : 2),
        "lib-name=" + client.labels().libraryName,
        "lib-ver=" + client.labels().libraryVersion + "\n");
  }

  private static String flags(Client client) {
    String flags =
        String.join(
            "",
            client.isMonitor() ? "O" : "",
            client.role() == Client.Role.REPLICA ? "S" : "",
            client.subscriptions() > 0 ? "P" : "",
            client.isInMulti() ? "x" : "",
            client.isBlocked() ? "b" : "",
            client.watcher().isTouched() ? "d" : "",
            linkOf(client).isUnixSocket() ? "U" : "",
            client.labels().noEvict ? "e" : "",
            client.isNoTouch() ? "T" : "");
    return flags.isEmpty() ? "N" : flags;
  }

  private static Link linkOf(Client client) {
    return Objects.requireNonNull(client.link());
  }

  private void kill(Call call) {
    List<Client> victims = server.clients().all();
    if (call.count() == 3) {
      victims.removeIf(client -> !linkOf(client).remoteAddress().equals(call.text(2)));
      if (victims.isEmpty()) {
        throw new CommandException("ERR No such client");
      }
      call.reply().ok();
    } else {
      victims.removeIf(killFilter(call).negate());
      call.reply().integer(victims.size());
    }
    for (Client victim : victims) {
      if (victim.id() == call.client().id()) {
        linkOf(victim).closeAfterReply();
      } else {
        linkOf(victim).close();
      }
    }
  }

  private static Predicate<Client> killFilter(Call call) {
    if (call.count() % 2 != 0) {
      throw CommandException.syntax();
    }
    Map<String, Predicate<Client>> filters = new HashMap<>();
    filters.put("skipme", client -> client.id() != call.client().id());
    for (int i = 2; i < call.count(); i += 2) {
      String option = call.text(i).toLowerCase(Locale.ROOT);
      filters.put(option, killFilter(call, option, i + 1));
    }
    return client -> filters.values().stream().allMatch(filter -> filter.test(client));
  }

  private static Predicate<Client> killFilter(Call call, String option, int index) {
    String value = call.text(index);
    return switch (option) {
      case "id" -> {
        long id =
            call.longBetween(index, 1, Long.MAX_VALUE, "ERR client-id should be greater than 0");
        yield client -> client.id() == id;
      }
      case "type" -> ofType(call, index);
      case "addr" -> client -> linkOf(client).remoteAddress().equals(value);
      case "laddr" -> client -> linkOf(client).localAddress().equals(value);
      case "user" -> {
        if (!value.equals("default")) {
          throw new CommandException("ERR No such user '" + call.excerpt(index) + "'");
        }
        yield _ -> true;
      }
      case "skipme" -> {
        if (!call.is(index, "yes") && !call.is(index, "no")) {
          throw CommandException.syntax();
        }
        yield client -> value.equalsIgnoreCase("no") || client.id() != call.client().id();
      }
      default -> throw CommandException.syntax();
    };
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
    long millis = timeoutMillis(call, 2);
    server.dispatcher().pause().begin(System.currentTimeMillis() + millis, all);
    call.reply().ok();
  }

  public static long timeoutMillis(Call call, int index) {
    long millis = call.longAt(index, "ERR timeout is not an integer or out of range");
    if (millis < 0) {
      throw new CommandException("ERR timeout is negative");
    }
    if (millis > Long.MAX_VALUE - System.currentTimeMillis()) {
      throw new CommandException("ERR timeout is out of range");
    }
    return millis;
  }

  private void unpause(Call call) {
    server.dispatcher().pause().end();
    call.reply().ok();
  }
}
