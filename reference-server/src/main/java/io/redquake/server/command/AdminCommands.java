package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.ADMIN;
import static io.redquake.server.dispatch.Flags.ALLOW_BUSY;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.LOADING;
import static io.redquake.server.dispatch.Flags.NO_MULTI;
import static io.redquake.server.dispatch.Flags.NO_SCRIPT;
import static io.redquake.server.dispatch.Flags.STALE;

import io.redquake.server.Lifecycle;
import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Command;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Flags;
import io.redquake.server.net.Timers;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** SHUTDOWN, TIME, and the answers of a primary that has no replicas. */
public final class AdminCommands {
  private final Server server;

  private AdminCommands(Server server) {
    this.server = server;
  }

  public static void register(Server server) {
    AdminCommands admin = new AdminCommands(server);
    CommandTable.Family family = server.commands().family("server");
    int anyTime = LOADING | STALE;
    family.add("time", 1, anyTime | FAST, AdminCommands::time);
    family.add(
        "shutdown", -1, anyTime | ADMIN | NO_SCRIPT | NO_MULTI | ALLOW_BUSY, admin::shutDown);
    family.add("role", 1, anyTime | NO_SCRIPT | FAST, AdminCommands::role);
    for (String name : List.of("replicaof", "slaveof")) {
      family.add(
          name, 3, ADMIN | NO_SCRIPT | STALE | Flags.NO_ASYNC_LOADING, AdminCommands::replicaOf);
    }
    server.commands().family("generic").add("wait", 3, 0, admin::waitForReplicas);
  }

  private static void time(Call call) {
    Instant now = Instant.now();
    call.reply().array(2);
    call.reply().bulk(now.getEpochSecond());
    call.reply().bulk(now.getNano() / 1_000);
  }

  private void shutDown(Call call) {
    Set<String> options = new HashSet<>();
    for (int i = 1; i < call.count(); i++) {
      options.add(call.text(i).toLowerCase(Locale.ROOT));
    }
    if (options.equals(Set.of("abort"))) {
      throw new CommandException("ERR No shutdown in progress.");
    }
    if (!Set.of("save", "nosave", "now", "force").containsAll(options)
        || options.containsAll(Set.of("save", "nosave"))) {
      throw CommandException.syntax();
    }
    Lifecycle.Save save =
        options.contains("save") ? Lifecycle.Save.ALWAYS : Lifecycle.Save.IF_CONFIGURED;
    String busy = server.dispatcher().admission().busyRefusal();
    if (options.contains("nosave")) {
      save = Lifecycle.Save.NEVER;
    } else if (busy != null) {
      throw new CommandException(busy);
    }
    if (!server.lifecycle().shutDown(save, options.contains("force"))) {
      throw new CommandException("ERR Errors trying to SHUTDOWN. Check logs.");
    }
  }

  private static void role(Call call) {
    call.reply().array(3);
    call.reply().bulk("master");
    call.reply().integer(0);
    call.reply().array(0);
  }

  private static void replicaOf(Call call) {
    if (!call.is(1, "no") || !call.is(2, "one")) {
      throw new CommandException("ERR this server has no replication");
    }
    call.reply().ok();
  }

  private void waitForReplicas(Call call) {
    long replicas = call.longAt(1);
    long timeoutMillis = ClientCommands.timeoutMillis(call, 2);
    if (replicas <= 0 || !call.client().mayBlock()) {
      call.reply().integer(0);
    } else {
      call.client().block(new Wait(call, timeoutMillis == 0 ? Long.MAX_VALUE : timeoutMillis));
    }
  }

  /** No replica will ever answer. */
  private final class Wait implements Client.Blocker {
    private final Client client;
    private final Command command;
    private final Timers.Timer timer;

    Wait(Call call, long timeoutMillis) {
      client = call.client();
      command = call.command();
      timer = server.loop().timers().schedule(timeoutMillis, () -> interrupt(null));
    }

    @Override
    public void abandon() {
      timer.cancel();
    }

    @Override
    public boolean interrupt(@Nullable String error) {
      timer.cancel();
      if (error == null) {
        client.reply().integer(0);
      } else {
        client.reply().error(error);
      }
      command.stats().calls++;
      server.stats().commands++;
      client.unblock();
      return true;
    }
  }
}
