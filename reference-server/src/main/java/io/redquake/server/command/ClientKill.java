package io.redquake.server.command;

import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Clients;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** CLIENT KILL. */
final class ClientKill {
  private ClientKill() {}

  static void kill(Call call, Clients clients) {
    List<Client> victims = clients.all();
    if (call.count() == 3) {
      victims.removeIf(client -> !ClientList.linkOf(client).remoteAddress().equals(call.text(2)));
      if (victims.isEmpty()) {
        throw new CommandException("ERR No such client");
      }
      call.reply().ok();
    } else {
      victims.removeIf(filter(call).negate());
      call.reply().integer(victims.size());
    }
    for (Client victim : victims) {
      if (victim.id() == call.client().id()) {
        ClientList.linkOf(victim).closeAfterReply();
      } else {
        ClientList.linkOf(victim).close();
      }
    }
  }

  private static Predicate<Client> filter(Call call) {
    if (call.count() % 2 != 0) {
      throw CommandException.syntax();
    }
    Map<String, Predicate<Client>> filters = new HashMap<>();
    filters.put("skipme", client -> client.id() != call.client().id());
    for (int i = 2; i < call.count(); i += 2) {
      String option = call.text(i).toLowerCase(Locale.ROOT);
      filters.put(option, filter(call, option, i + 1));
    }
    return client -> filters.values().stream().allMatch(each -> each.test(client));
  }

  private static Predicate<Client> filter(Call call, String option, int index) {
    String value = call.text(index);
    return switch (option) {
      case "id" -> {
        long id =
            call.longBetween(index, 1, Long.MAX_VALUE, "ERR client-id should be greater than 0");
        yield client -> client.id() == id;
      }
      case "type" -> ClientList.ofType(call, index);
      case "addr" -> client -> ClientList.linkOf(client).remoteAddress().equals(value);
      case "laddr" -> client -> ClientList.linkOf(client).localAddress().equals(value);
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
}
