package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.LOADING;
import static io.redquake.server.dispatch.Flags.MAY_REPLICATE;
import static io.redquake.server.dispatch.Flags.NO_SCRIPT;
import static io.redquake.server.dispatch.Flags.PUBSUB;
import static io.redquake.server.dispatch.Flags.STALE;
import static io.redquake.server.dispatch.Flags.WHILE_SUBSCRIBED;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Glob;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Command;
import io.redquake.server.dispatch.CommandTable;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Publish and subscribe. */
public final class PubSub {
  private static final int KEPT_MESSAGE_BYTES = 64 * 1024;

  final Subscriptions channels = new Subscriptions();
  final Subscriptions patterns = new Subscriptions();
  final Subscriptions shardChannels = new Subscriptions();
  private final RespWriter message = new RespWriter();

  private PubSub() {}

  public static PubSub register(Server server) {
    PubSub pubSub = new PubSub();
    CommandTable.Family family = server.commands().family("pubsub");
    pubSub.addSubscribing(family, "", pubSub.channels, 0);
    pubSub.addSubscribing(family, "p", pubSub.patterns, 0);
    pubSub.addSubscribing(family, "s", pubSub.shardChannels, 1);
    int query = PUBSUB | LOADING | STALE;
    int publish = query | FAST | MAY_REPLICATE;
    family.add(
        "publish",
        3,
        publish,
        call -> {
          call.reply().integer(pubSub.publish(call.arg(1), call.arg(2)));
          call.replicateOnly();
        });
    family.add("spublish", 3, publish, pubSub::publishToShard).key();
    Command info = family.container("pubsub");
    info.sub("channels", -2, query, call -> listNames(call, pubSub.channels))
        .help("[<pattern>]", "The channels that have subscribers.");
    info.sub("numsub", -2, query, call -> countClients(call, pubSub.channels))
        .help("[<channel> ...]", "The subscribers of each channel.");
    info.sub("numpat", 2, query, call -> call.reply().integer(pubSub.patterns.names().size()))
        .help("", "The number of patterns that have subscribers.");
    info.sub("shardchannels", -2, query, call -> listNames(call, pubSub.shardChannels))
        .help("[<pattern>]", "As CHANNELS, for shard channels.");
    info.sub("shardnumsub", -2, query, call -> countClients(call, pubSub.shardChannels))
        .help("[<channel> ...]", "As NUMSUB, for shard channels.");
    server.clients().onDisconnect(pubSub::forget);
    server.info().add("Stats", pubSub::addInfo);
    KeyspaceEvents.register(server, pubSub);
    return pubSub;
  }

  /** Shard channels count as keys, for a cluster's sake. */
  private void addSubscribing(
      CommandTable.Family family, String prefix, Subscriptions kind, int firstKey) {
    int flags = PUBSUB | NO_SCRIPT | LOADING | STALE | WHILE_SUBSCRIBED;
    family
        .add(prefix + "subscribe", -2, flags, call -> subscribe(call, kind))
        .keys(firstKey, -firstKey, firstKey);
    family
        .add(prefix + "unsubscribe", -1, flags, call -> unsubscribe(call, kind))
        .keys(firstKey, -firstKey, firstKey);
  }

  private void addInfo(InfoSections.Fields fields) {
    fields
        .add("pubsub_channels", channels.names().size())
        .add("pubsub_patterns", patterns.names().size())
        .add("pubsubshard_channels", shardChannels.names().size());
  }

  private void subscribe(Call call, Subscriptions kind) {
    if (kind.equals(shardChannels) && !call.client().mayBlock()) {
      throw new CommandException("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
    }
    for (int i = 1; i < call.count(); i++) {
      kind.add(call.client(), call.arg(i));
      confirm(call, kind, call.bytes(i));
    }
  }

  private void unsubscribe(Call call, Subscriptions kind) {
    List<Slice> names =
        call.count() == 1
            ? kind.namesOf(call.client())
            : IntStream.range(1, call.count()).mapToObj(call::arg).toList();
    for (Slice name : names) {
      kind.remove(call.client(), name);
      confirm(call, kind, name.toByteArray());
    }
    if (names.isEmpty()) {
      confirm(call, kind, null);
    }
  }

  private void confirm(Call call, Subscriptions kind, byte @Nullable [] name) {
    int sharded = shardChannels.countOf(call.client());
    call.reply().push(3);
    call.reply().bulk(call.command().name());
    call.reply().bulkOrNull(name);
    call.reply()
        .integer(kind.equals(shardChannels) ? sharded : call.client().subscriptions() - sharded);
  }

  void forget(Client client) {
    if (client.subscriptions() > 0) {
      for (Subscriptions kind : List.of(channels, patterns, shardChannels)) {
        kind.namesOf(client).forEach(name -> kind.remove(client, name));
      }
    }
  }

  /** Returns the number of deliveries. */
  int publish(Slice channel, Slice text) {
    int deliveries = deliver(channels.clientsOf(channel), "message", channel, text);
    for (Slice pattern : patterns.names()) {
      if (Glob.matches(pattern, channel)) {
        deliveries += deliver(patterns.clientsOf(pattern), "pmessage", pattern, channel, text);
      }
    }
    return deliveries;
  }

  private void publishToShard(Call call) {
    Set<Client> clients = shardChannels.clientsOf(call.arg(1));
    call.reply().integer(deliver(clients, "smessage", call.arg(1), call.arg(2)));
    call.replicateOnly();
  }

  private int deliver(Set<Client> clients, String kind, Slice... parts) {
    if (clients.isEmpty()) {
      return 0;
    }
    message.clearAndShrink(KEPT_MESSAGE_BYTES);
    message.array(parts.length + 1L).bulk(kind);
    for (Slice part : parts) {
      message.bulk(part.bytes(), part.offset(), part.length());
    }
    for (Client client : clients) {
      message.buffer()[0] = (byte) (client.reply().isResp3() ? '>' : '*');
      client.push(message.buffer(), message.size());
    }
    return clients.size();
  }

  private static void listNames(Call call, Subscriptions kind) {
    if (call.count() > 3) {
      throw call.subcommandSyntax();
    }
    List<Slice> names =
        kind.names().stream()
            .filter(name -> call.count() == 2 || Glob.matches(call.arg(2), name))
            .toList();
    call.reply().array(names.size());
    names.forEach(call.reply()::bulk);
  }

  private static void countClients(Call call, Subscriptions kind) {
    call.reply().array(2L * (call.count() - 2));
    for (int i = 2; i < call.count(); i++) {
      call.reply().bulk(call.arg(i));
      call.reply().integer(kind.clientsOf(call.arg(i)).size());
    }
  }
}
