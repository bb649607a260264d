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
import io.redquake.server.dispatch.CommandTable;
import java.time.Instant;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** SHUTDOWN and TIME. */
public final class AdminCommands {
  private final Server server;
  private long unitOfNow = -1;
  private Instant now = Instant.EPOCH;

  private AdminCommands(Server server) {
    this.server = server;
  }

  public static void register(Server server) {
    AdminCommands admin = new AdminCommands(server);
    CommandTable.Family family = server.commands().family("server");
    int anyTime = LOADING | STALE;
    family.add("time", 1, anyTime | FAST, admin::time);
    family.add(
        "shutdown", -1, anyTime | ADMIN | NO_SCRIPT | NO_MULTI | ALLOW_BUSY, admin::shutDown);
  }

  /** Time stands still in a transaction or a script. */
  private void time(Call call) {
    if (unitOfNow != server.dispatcher().unitNumber()) {
      unitOfNow = server.dispatcher().unitNumber();
      now = Instant.now();
    }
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
}
