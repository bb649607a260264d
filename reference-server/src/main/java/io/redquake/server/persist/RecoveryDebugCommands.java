package io.redquake.server.persist;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Link;
import io.redquake.server.dispatch.Propagation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The subcommands of DEBUG that try out what a restart or a power cut would do. */
final class RecoveryDebugCommands {
  private final Server server;
  private final Loader loader;
  private final Saves saves;
  private final AppendOnlyLog log;

  RecoveryDebugCommands(Server server, Loader loader, Saves saves, AppendOnlyLog log) {
    this.server = server;
    this.loader = loader;
    this.saves = saves;
    this.log = log;
  }

  void register() {
    server
        .debug()
        .add(
            "reload",
            -2,
            "[NOSAVE] [NOFLUSH] [MERGE] Save the dump file and load it.",
            this::reload);
    server.debug().add("loadaof", 2, "Forget all data and replay the log.", this::reloadLog);
    server
        .debug()
        .add("power-loss", -2, "[REPORT] Discard what is not fsynced, and halt.", this::losePower);
  }

  private static void requireOnItsOwn(Call call) {
    if (!call.client().mayBlock()) {
      throw new CommandException("ERR Data cannot be loaded inside a transaction or a script");
    }
  }

  private void reload(Call call) {
    requireOnItsOwn(call);
    boolean save = true;
    boolean flush = true;
    boolean merge = false;
    for (int i = 2; i < call.count(); i++) {
      if (call.is(i, "nosave")) {
        save = false;
      } else if (call.is(i, "noflush")) {
        flush = false;
      } else if (call.is(i, "merge")) {
        merge = true;
      } else {
        throw new CommandException(
            "ERR DEBUG RELOAD only supports the MERGE, NOFLUSH and NOSAVE options.");
      }
    }
    if (save && !saves.saveNow()) {
      throw new CommandException("ERR Saving failed; the server's log says why");
    }
    boolean merges = merge;
    loadAgain(call, flush, () -> loader.loadOwnDump(merges));
  }

  private void reloadLog(Call call) {
    requireOnItsOwn(call);
    try {
      log.makeDurable();
      List<Path> files = log.readFolder().listedFiles();
      if (files.isEmpty()) {
        throw new CommandException("ERR There is no append-only file to load");
      }
      loadAgain(call, true, () -> loader.replay(files));
    } catch (IOException e) {
      throw new CommandException("ERR " + e.getMessage());
    }
  }

  private void loadAgain(Call call, boolean flush, Loader.Load load) {
    if (flush) {
      loader.forgetData();
    }
    try {
      server.propagation().setTargets(0);
      load.run();
    } catch (IOException e) {
      throw new CommandException(
          "ERR Error trying to load the RDB or AOF files. " + e.getMessage());
    } finally {
      server.propagation().setTargets(Propagation.TO_ALL);
    }
    call.reply().ok();
  }

  /** Dumps and bases get their names only once they are synced, so the log's end is all to lose. */
  private void losePower(Call call) {
    boolean report = call.count() == 3 && call.is(2, "report");
    if (call.count() > 2 && !report) {
      throw CommandException.syntax();
    }
    for (Client client : server.clients().all()) {
      Link link = client.link();
      // Replies that have yet to leave may acknowledge what is about to be lost.
      if (link != null && !(report && client.equals(call.client()) && link.unsentBytes() == 0)) {
        link.close();
      }
    }
    server.lifecycle().halt();
    try {
      LogFile.Loss loss = log.writer().discardUnsynced();
      server.log().warning("Power loss: discarded " + loss.bytes() + " bytes that were not synced");
      call.reply().array(2);
      call.reply().integer(loss.bytes());
      call.reply().integer(loss.ageMillis());
    } catch (IOException e) {
      throw new CommandException("ERR Cutting the append-only file back failed: " + e);
    }
  }
}
