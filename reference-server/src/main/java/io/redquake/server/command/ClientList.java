package io.redquake.server.command;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Command;
import io.redquake.server.dispatch.Link;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** CLIENT LIST and CLIENT INFO. */
final class ClientList {
  private final Server server;
  private final PubSub pubSub;

  ClientList(Server server, PubSub pubSub) {
    this.server = server;
    this.pubSub = pubSub;
  }

  void list(Call call) {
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

  static Predicate<Client> ofType(Call call, int index) {
    return switch (call.text(index).toLowerCase(Locale.ROOT)) {
      case "normal" -> client -> client.subscriptions() == 0 && client.role() == Client.Role.NORMAL;
      case "pubsub" -> client -> client.subscriptions() > 0;
      case "replica", "slave" -> client -> client.role() == Client.Role.REPLICA;
      case "master" -> _ -> false;
      default ->
          throw new CommandException("ERR Unknown client type '" + call.excerpt(index) + "'");
    };
  }

  String describe(Client client) {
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

  static Link linkOf(Client client) {
    return Objects.requireNonNull(client.link());
  }
}
