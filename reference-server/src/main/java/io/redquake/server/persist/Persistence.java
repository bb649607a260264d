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
import io.redquake.server.config.ConfigException;
import io.redquake.server.dispatch.CommandTable;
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

  private final Server server;
  private final Keyspace keyspace;

  private final PersistSettings settings;
  private final Images images;
  private final Saves saves;
  private final AppendOnlyLog log;
  private final Loader loader;

  private Persistence(Server server, Libraries libraries) {
    this.server = server;
    this.keyspace = server.keyspace();

    settings = new PersistSettings(server.config(), server.settings());
    images = new Images(server, settings, libraries);
    saves = new Saves(server, settings, images, this::updateRefusal);
    log = new AppendOnlyLog(server, settings, images, this::updateRefusal);
    loader = new Loader(server, libraries, settings, saves);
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
    new RecoveryDebugCommands(server, loader, saves, log).register();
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
        loadDumpIfAny();
        return;
      }
      LogFolder folder = log.readFolder();
      folder.refuseUnlistedData();
      if (!folder.isEmpty()) {
        loader.replay(folder.listedFiles());
        log.resume(folder);
      } else if (Files.exists(settings.singleLogFile())) {
        loader.replay(List.of(settings.singleLogFile()));
      } else {
        // Redis would start empty here, and later save that over the dump.
        loadDumpIfAny();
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

  private void loadDumpIfAny() throws IOException {
    if (Files.exists(settings.dumpFile())) {
      loader.loadOwnDump(false);
    }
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
    if (loader.isRunning()) {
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
    loader.forgetData();
    try {
      loader.loadPrimarysDump(dump);
    } catch (IOException | OutOfMemoryError e) {
      loader.forgetData();
      throw new IOException(e.getMessage(), e);
    } finally {
      // The files on disk stay those of the old data until there are whole new ones.
      keyspace.addDirty(keyspace.keyCount() + 1);
      log.followSetting();
    }
  }
}
