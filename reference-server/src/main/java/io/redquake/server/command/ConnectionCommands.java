package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.ALLOW_BUSY;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.LOADING;
import static io.redquake.server.dispatch.Flags.NOT_QUEUED;
import static io.redquake.server.dispatch.Flags.NO_AUTH;
import static io.redquake.server.dispatch.Flags.NO_SCRIPT;
import static io.redquake.server.dispatch.Flags.STALE;
import static io.redquake.server.dispatch.Flags.WHILE_SUBSCRIBED;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Link;
import io.redquake.server.dispatch.Reply;
import java.security.MessageDigest;

/** Logging in, choosing the protocol, and leaving. */
public final class ConnectionCommands {
  private final Server server;
  private final PubSub pubSub;

  private ConnectionCommands(Server server, PubSub pubSub) {
    this.server = server;
    this.pubSub = pubSub;
  }

  public static void register(Server server, PubSub pubSub) {
    ConnectionCommands connection = new ConnectionCommands(server, pubSub);
    CommandTable.Family family = server.commands().family("connection");
    int login = NO_SCRIPT | LOADING | STALE | FAST | NO_AUTH | ALLOW_BUSY;
    family.add("ping", -1, FAST | WHILE_SUBSCRIBED, ConnectionCommands::ping);
    family.add("echo", 2, LOADING | STALE | FAST, call -> call.reply().bulk(call.arg(1)));
    family.add("auth", -2, login, connection::auth);
    family.add("hello", -1, login, connection::hello);
    family.add("quit", -1, login | NOT_QUEUED | WHILE_SUBSCRIBED, ConnectionCommands::quit);
    family.add("reset", 1, login | NOT_QUEUED | WHILE_SUBSCRIBED, connection::reset);
  }

  private static void ping(Call call) {
    if (call.count() > 2) {
      throw call.wrongArity();
    }
    if (call.client().subscriptions() > 0 && !call.reply().isResp3()) {
      call.reply().array(2);
      call.reply().bulk("pong");
      call.reply().bulk(call.count() == 2 ? call.arg(1) : new Slice());
    } else if (call.count() == 2) {
      call.reply().bulk(call.arg(1));
    } else {
      call.reply().status("PONG");
    }
  }

  private void auth(Call call) {
    for (int i = 1; i < call.count(); i++) {
      call.redact(i);
    }
    if (call.count() > 3) {
      throw CommandException.syntax();
    }
    if (call.count() == 2 && server.clients().password().isEmpty()) {
      throw new CommandException(
          "ERR AUTH <password> called without any password configured for the default user. Are"
              + " you sure your configuration is correct?");
    }
    logIn(call, call.count() == 2 ? "default" : call.text(1), call.bytes(call.count() - 1));
    call.reply().ok();
  }

  private void logIn(Call call, String user, byte[] password) {
    byte[] expected = Slice.of(server.clients().password()).bytes();
    if (!user.equals("default")
        || (expected.length > 0 && !MessageDigest.isEqual(password, expected))) {
      throw new CommandException("WRONGPASS invalid username-password pair or user is disabled.");
    }
    call.client().setAuthenticated(true);
  }

  private void hello(Call call) {
    for (int i = 1; i < call.count(); i++) {
      if (call.is(i, "auth")) {
        call.redact(i + 1);
        call.redact(i + 2);
      }
    }
    long protocol = call.reply().isResp3() ? 3 : 2;
    if (call.count() > 1) {
      protocol = call.longAt(1, "ERR Protocol version is not an integer or out of range");
    }
    if (protocol != 2 && protocol != 3) {
      throw new CommandException("NOPROTO unsupported protocol version");
    }
    applyHelloOptions(call);
    Reply reply = call.reply();
    reply.setResp3(protocol == 3);
    reply.map(7);
    reply.field("server", "redis");
    reply.field("version", Server.REDIS_VERSION);
    reply.field("proto", protocol);
    reply.field("id", call.client().id());
    reply.field("mode", "standalone");
    reply.field("role", server.keyspace().isFollowing() ? "replica" : "master");
    reply.bulk("modules");
    reply.array(0);
  }

  private void applyHelloOptions(Call call) {
    int userIndex = 0;
    String name = call.client().labels().name;
    for (int i = 2; i < call.count(); i++) {
      if (call.is(i, "auth") && i + 2 < call.count()) {
        userIndex = i + 1;
        i += 2;
      } else if (call.is(i, "setname") && i + 1 < call.count()) {
        name = ClientCommands.label(call, ++i, "Client names");
      } else {
        throw new CommandException("ERR Syntax error in HELLO option '" + call.excerpt(i) + "'");
      }
    }
    if (userIndex > 0) {
      logIn(call, call.text(userIndex), call.bytes(userIndex + 1));
    }
    if (server.clients().needsLogin(call.client())) {
      throw new CommandException(
          "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO"
              + " <proto> AUTH <user> <pass> option can be used to authenticate the client and"
              + " select the RESP protocol version at the same time");
    }
    call.client().labels().name = name;
  }

  private static void quit(Call call) {
    call.reply().ok();
    Link link = call.client().link();
    if (link != null) {
      link.closeAfterReply();
    }
  }

  private void reset(Call call) {
    Client client = call.client();
    client.endTransaction();
    pubSub.forget(client);
    server.dispatcher().monitors().remove(client);
    client.select(server.keyspace().database(0));
    client.reply().setResp3(false);
    client.setReplyMode(Client.ReplyMode.ON);
    client.setNoTouch(false);
    client.setAuthenticated(server.clients().password().isEmpty());
    client.labels().name = "";
    client.labels().noEvict = false;
    call.reply().status("RESET");
  }
}
