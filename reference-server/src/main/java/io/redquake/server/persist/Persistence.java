package io.redquake.server.persist;

import static io.redquake.server.dispatch.Flags.ADMIN;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.LOADING;
import static io.redquake.server.dispatch.Flags.NO_ASYNC_LOADING;
import static io.redquake.server.dispatch.Flags.NO_MULTI;
import static io.redquake.server.dispatch.Flags.NO_SCRIPT;
import static io.redquake.server.dispatch.Flags.STALE;

import io.redquake.server.Lifecycle;
import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.config.ConfigException;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Link;
import io.redquake.server.dispatch.Propagation;
import io.redquake.server.script.Libraries;
import io.redquake.server.store.Keyspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Plugs the dump file and the log into a server, and decides what is loaded at its start. */
public final class Persistence {
  private interface Load {
    void run() throws IOException;
  }

  private final Server server;
  private final Keyspace keyspace;
  private final Libraries libraries;
  private final PersistSettings settings;
  private final Images images;
  private final Saves saves;
  private final AppendOnlyLog log;
  private boolean loadingFiles;

  private Persistence(Server server, Libraries libraries) {
    this.server = server;
    this.keyspace = server.keyspace();
    this.libraries = libraries;
    settings = new PersistSettings(server.config(), server.settings());
    images = new Images(server, settings, libraries);
    saves = new Saves(server, settings, images, this::updateRefusal);
    log = new AppendOnlyLog(server, settings, images, this::updateRefusal);
  }

  public static Persistence register(Server server, Libraries libraries) {
    Persistence persistence = new Persistence(server, libraries);
    persistence.addCommands();
    persistence.addHooks();
    return persistence;
  }

  private void addCommands() {
    new DumpCommands(server, settings).register(server.commands().family("generic"));
    CommandTable.Family family = server.commands().family("server");
    int administrative = ADMIN | NO_SCRIPT | NO_ASYNC_LOADING;
    family.add("save", 1, administrative | NO_MULTI, saves::save);
    family.add("bgsave", -1, administrative, saves::backgroundSave);
    family.add("bgrewriteaof", 1, administrative, log::backgroundRewrite);
    family.add("lastsave", 1, LOADING | STALE | FAST, saves::lastSave);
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

  private void addHooks() {
    settings.savePoints.onChange(this::updateRefusal);
    settings.stopWritesOnSaveError.onChange(this::updateRefusal);
    server
        .debug()
        .setSerializer(entry -> DumpCommands.valueBytes(entry, settings.compression.get()));
    server.info().add("Persistence", saves::describe);
    server.info().add("Persistence", log::describe);
    Lifecycle lifecycle = server.lifecycle();
    lifecycle.onStart(this::start);
    lifecycle.onCron(log::cron);
    lifecycle.onCron(saves::cron);
    lifecycle.onFlushAll(this::afterFlushAll);
    lifecycle.onShutdown(this::prepareShutdown);
    lifecycle.onClose(images::cancel);
    lifecycle.onClose(log::close);
  }

  private void updateRefusal() {
    String ofSaves = saves.refusal();
    server.dispatcher().admission().refuseWrites(ofSaves != null ? ofSaves : log.refusal());
  }

  private void start() {
    try {
      if (!settings.appendOnly.get()) {
        whileLoading(this::loadDumpIfAny);
        return;
      }
      LogFolder folder = new LogFolder(settings);
      folder.refuseUnlistedData();
      if (!folder.isEmpty()) {
        whileLoading(() -> replay(folder));
        log.resume(folder);
      } else if (Files.exists(settings.singleLogFile())) {
        whileLoading(() -> replay(List.of(settings.singleLogFile())));
      } else {
        // Redis would start empty here, and later save that over the dump.
        whileLoading(this::loadDumpIfAny);
      }
      log.makeDurable();
    } catch (DamagedFileException e) {
      throw new ConfigException(String.valueOf(e.getMessage()), e);
    } catch (IOException e) {
      throw new ConfigException(
          "Cannot use the files in " + server.settings().directory() + ": " + e, e);
    } catch (OutOfMemoryError e) {
      keyspace.flushAll();
      throw new ConfigException("The saved data does not fit into the heap; raise -Xmx", e);
    }
  }

  private void whileLoading(Load load) throws IOException {
    long start = System.nanoTime();
    keyspace.setLoading(true);
    loadingFiles = true;
    try {
      load.run();
    } finally {
      keyspace.setLoading(false);
      loadingFiles = false;
    }
    saves.markSaved();
    long millis = (System.nanoTime() - start) / 1_000_000;
    server.log().notice("Loaded " + keyspace.keyCount() + " keys in " + millis + " ms");
  }

  private void loadDumpIfAny() throws IOException {
    if (Files.exists(settings.dumpFile())) {
      new DumpLoader(server, libraries, false).load(settings.dumpFile());
    }
  }

  private void replay(LogFolder folder) throws IOException {
    replay(folder.manifest().parts().stream().map(folder::path).toList());
  }

  private void replay(List<Path> files) throws IOException {
    new LogReplay(server, libraries, settings.loadTruncated.get()).load(files);
  }

  private boolean prepareShutdown(Lifecycle.Save save) {
    boolean prepared = true;
    // In the middle of a script, no image would be of a moment between commands.
    boolean betweenCommands = !server.dispatcher().admission().isBusy();
    try {
      if (betweenCommands) {
        log.makeDurable();
      } else {
        log.writer().makeDurable();
      }
    } catch (IOException e) {
      server.log().warning("The append-only file is not complete: " + e.getMessage());
      prepared = false;
    }
    images.cancel();
    boolean wanted =
        save == Lifecycle.Save.ALWAYS
            || (save == Lifecycle.Save.IF_CONFIGURED && saves.hasSavePoints());
    return (!wanted || (betweenCommands && saves.saveNow())) && prepared;
  }

  /** As in Redis, the dump file is emptied too, so that a crash does not bring the keys back. */
  private void afterFlushAll() {
    if (loadingFiles) {
      return;
    }
    images.cancel(Images.Purpose.DUMP);
    if (saves.hasSavePoints()) {
      server.dispatcher().afterCommand(saves::saveNow);
    }
  }

  /** Whether a save, a rewrite or an image for replicas is being written. Only one can be. */
  public boolean isWritingImage() {
    return images.isRunning();
  }

  /** Writes a dump of this moment; {@code whenDone} gets null, or why there is none. */
  public void writeImage(Path file, Consumer<@Nullable String> whenDone) {
    images.start(Images.Purpose.REPLICA, file, whenDone::accept);
  }

  /** Puts a primary's dump in place of all data. If it cannot be loaded, no data is left. */
  public void replaceData(Path dump) throws IOException {
    images.cancel();
    log.stop();
    forgetData();
    try {
      whileLoading(() -> new DumpLoader(server, libraries, true).load(dump));
    } catch (IOException | OutOfMemoryError e) {
      forgetData();
      throw new IOException(e.getMessage(), e);
    } finally {
      // The files on disk stay those of the old data until there are whole new ones.
      keyspace.addDirty(keyspace.keyCount() + 1);
      log.followSetting();
    }
  }

  private void forgetData() {
    keyspace.flushAll();
    libraries.clear();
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
    DumpLoader loader = new DumpLoader(server, libraries, false).merging(merge);
    loadAgain(call, flush, () -> loader.load(settings.dumpFile()));
  }

  private void reloadLog(Call call) {
    requireOnItsOwn(call);
    try {
      log.makeDurable();
      LogFolder folder = new LogFolder(settings);
      loadAgain(call, true, () -> replay(folder));
    } catch (IOException e) {
      throw new CommandException("ERR " + e.getMessage());
    }
  }

  private void loadAgain(Call call, boolean flush, Load load) {
    if (flush) {
      forgetData();
    }
    try {
      server.propagation().setTargets(0);
      whileLoading(load);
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
