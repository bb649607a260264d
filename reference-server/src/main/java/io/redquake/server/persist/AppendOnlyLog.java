package io.redquake.server.persist;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.command.InfoSections;
import io.redquake.server.dispatch.Call;
import io.redquake.server.persist.Images.Purpose;
import io.redquake.server.persist.Manifest.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * The life of the log: opening it, turning it on and off, and rewriting it. A rewrite starts a new
 * increment and an image at the same moment; the manifest then drops all that came before.
 */
final class AppendOnlyLog {
  private static final long FIRST_RETRY_MILLIS = 1_000;
  private static final long MAX_RETRY_MILLIS = 3_600_000;

  private final Server server;
  private final PersistSettings settings;
  private final Images images;
  private final ExecutorService syncThread = backgroundThread("redquake-fsync");
  private final ExecutorService removalThread = backgroundThread("redquake-unlink");
  private final LogWriter writer;
  private final Runnable onHealthChange;

  /** Set while the files on disk hold all data, and not while the first base is being written. */
  private @Nullable LogFolder complete;

  /** Why the log is on but has no base, so that no write would survive a crash. */
  private @Nullable String startFailure;

  private boolean scheduled;
  private long retryAtMillis;
  private long failuresInARow;
  private long rewrites;
  private long lastDurationSeconds = -1;
  private long closedPartsBytes;
  private long bytesAfterRewrite;

  AppendOnlyLog(Server server, PersistSettings settings, Images images, Runnable onHealthChange) {
    this.server = server;
    this.settings = settings;
    this.images = images;
    this.onHealthChange = onHealthChange;
    writer = new LogWriter(server, settings, syncThread, images::isRunning, onHealthChange);
    settings.appendOnly.onChange(() -> server.dispatcher().afterCommand(this::followSetting));
    settings.fsync.onChange(() -> server.dispatcher().afterCommand(this::finishStartIfAlways));
  }

  private static ExecutorService backgroundThread(String name) {
    return Executors.newSingleThreadExecutor(Thread.ofPlatform().name(name).daemon().factory());
  }

  LogWriter writer() {
    return writer;
  }

  @Nullable String refusal() {
    return failure() == null ? null : "MISCONF Errors writing to the AOF file: " + failure();
  }

  private @Nullable String failure() {
    return startFailure != null ? startFailure : writer.failure();
  }

  private void setStartFailure(@Nullable String failure) {
    startFailure = failure;
    onHealthChange.run();
  }

  LogFolder readFolder() throws IOException {
    return new LogFolder(settings);
  }

  /** Goes on with a log that has just been loaded. */
  void resume(LogFolder folder) throws IOException {
    if (folder.manifest().increments().isEmpty()) {
      addIncrement(folder, folder.nextIncrement());
    } else {
      writer.switchTo(new LogFile(folder.path(folder.manifest().increments().getLast())));
    }
    settle(folder);
  }

  /** Holds the command thread until the files on disk hold all data, durably. */
  void makeDurable() throws IOException {
    if (settings.appendOnly.get() && complete == null) {
      images.finish();
    }
    if (settings.appendOnly.get() && complete == null) {
      startRewrite();
      images.finish();
      if (complete == null) {
        throw new IOException("No base for it could be written; the log says why");
      }
    }
    writer.makeDurable();
  }

  void backgroundRewrite(Call call) {
    if (images.isRunning(Purpose.LOG_BASE)) {
      throw new CommandException("ERR Background append only file rewriting already in progress");
    }
    // Inside a transaction, the base would hold its first half and the increment all of it.
    if (images.isRunning() || call.client().isInMulti()) {
      scheduled = true;
      retryAtMillis = 0;
      call.reply().status("Background append only file rewriting scheduled");
    } else if (tryRewrite()) {
      call.reply().status("Background append only file rewriting started");
    } else {
      throw new CommandException(
          "ERR Can't execute an AOF background rewriting. Please check the server logs for more"
              + " information.");
    }
  }

  void cron() {
    writer.cron();
    boolean wanted = scheduled || isStarting() || hasGrownEnough();
    if (wanted && !images.isRunning() && System.currentTimeMillis() >= retryAtMillis) {
      tryRewrite();
    }
  }

  void close() {
    writer.close();
    syncThread.close();
    removalThread.close();
  }

  private boolean isStarting() {
    return settings.appendOnly.get() && complete == null;
  }

  private boolean hasGrownEnough() {
    int percentage = settings.rewritePercentage.get();
    return complete != null
        && percentage > 0
        && size() > settings.rewriteMinBytes.get()
        && size() * 100.0 / Math.max(1, bytesAfterRewrite) - 100 >= percentage;
  }

  private long size() {
    return closedPartsBytes + writer.size();
  }

  /** Starts or stops logging, as {@code appendonly} says. */
  void followSetting() {
    if (!settings.appendOnly.get()) {
      stop();
    } else if (!writer.isOpen()) {
      // A rewrite that began while the log was off has missed the changes since.
      images.cancel(Purpose.LOG_BASE);
      retryAtMillis = 0;
      cron();
      finishStartIfAlways();
    }
  }

  /** No write may be acknowledged under {@code always} while a restart would not find it. */
  private void finishStartIfAlways() {
    if (isStarting() && settings.fsync.get() == PersistSettings.Fsync.ALWAYS) {
      images.finish();
      if (isStarting() && tryRewrite()) {
        images.finish();
      }
    }
  }

  void stop() {
    if (writer.isOpen()) {
      images.cancel(Purpose.LOG_BASE);
    }
    try {
      writer.makeDurable();
    } catch (IOException e) {
      server.log().warning("The end of the append-only file could not be written: " + e);
    }
    writer.close();
    complete = null;
    scheduled = false;
    setStartFailure(null);
  }

  private boolean tryRewrite() {
    try {
      startRewrite();
      return true;
    } catch (IOException e) {
      failed(e.toString());
      return false;
    }
  }

  private void startRewrite() throws IOException {
    scheduled = false;
    server.propagation().restartStream();
    LogFolder folder = complete != null ? complete : readFolder();
    Part increment = folder.nextIncrement();
    if (complete != null) {
      // Only the last file of a log may end early, so this one is synced before there is another.
      writer.makeDurable();
      addIncrement(folder, increment);
    } else {
      // Without its base the increment would make nonsense of an older log, so it stays a draft.
      LogFile draft = folder.create(DurableFiles.draftOf(folder.path(increment)));
      if (settings.appendOnly.get()) {
        writer.switchTo(draft);
      } else {
        draft.close();
      }
    }
    Part base = folder.nextBase(settings.baseAsDump.get());
    long startMillis = System.currentTimeMillis();
    images.start(
        Purpose.LOG_BASE,
        folder.path(base),
        failure -> {
          lastDurationSeconds = (System.currentTimeMillis() - startMillis) / 1_000;
          endRewrite(folder, new Manifest(base, List.of(increment)), failure);
        });
  }

  private void addIncrement(LogFolder folder, Part increment) throws IOException {
    LogFile file = folder.create(folder.path(increment));
    try {
      folder.commit(folder.manifest().with(increment));
    } catch (IOException e) {
      file.close();
      throw e;
    }
    closedPartsBytes += writer.size();
    writer.switchTo(file);
  }

  private void endRewrite(LogFolder folder, Manifest rewritten, @Nullable String failure) {
    if (failure != null) {
      failed(failure);
      return;
    }
    try {
      if (complete == null) {
        Path increment = folder.path(rewritten.increments().getFirst());
        DurableFiles.publish(DurableFiles.draftOf(increment), increment);
      }
      folder.commit(rewritten);
      settle(folder);
      failuresInARow = 0;
      setStartFailure(null);
      rewrites++;
      server.log().notice("The append-only file has a new base");
    } catch (IOException e) {
      failed(e.toString());
    }
  }

  private void settle(LogFolder folder) throws IOException {
    complete = writer.isOpen() ? folder : null;
    List<Part> parts = folder.manifest().parts();
    closedPartsBytes = folder.sizeOf(parts.subList(0, parts.size() - 1));
    bytesAfterRewrite = size();
    for (Path obsolete : folder.obsoleteFiles()) {
      // Removing gigabytes can take seconds.
      removalThread.execute(() -> remove(obsolete));
    }
  }

  private void remove(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      server.log().warning("Removing " + file + " failed: " + e);
    }
  }

  private void failed(String failure) {
    if (complete == null) {
      writer.close();
    }
    if (failure.equals(Images.CANCELLED)) {
      return;
    }
    server.log().warning("Rewriting the append-only file failed: " + failure);
    // Every attempt adds an increment to a complete log, so they become rarer.
    long delay = FIRST_RETRY_MILLIS << Math.min(failuresInARow++, isStarting() ? 2 : 20);
    retryAtMillis = System.currentTimeMillis() + Math.min(delay, MAX_RETRY_MILLIS);
    if (isStarting()) {
      setStartFailure(failure);
    }
  }

  void describe(InfoSections.Fields fields) {
    boolean rewriting = images.isRunning(Purpose.LOG_BASE);
    boolean waiting = scheduled || (isStarting() && !rewriting);
    fields
        .add("aof_enabled", settings.appendOnly.get())
        .add("aof_rewrite_in_progress", rewriting)
        .add("aof_rewrite_scheduled", waiting)
        .add("aof_last_rewrite_time_sec", lastDurationSeconds)
        .add("aof_current_rewrite_time_sec", images.runningSeconds(Purpose.LOG_BASE))
        .add("aof_last_bgrewrite_status", failuresInARow == 0 ? "ok" : "err")
        .add("aof_rewrites", rewrites)
        .add("aof_rewrites_consecutive_failures", failuresInARow)
        .add("aof_last_write_status", failure() == null ? "ok" : "err");
    if (settings.appendOnly.get()) {
      fields
          .add("aof_current_size", size())
          .add("aof_base_size", bytesAfterRewrite)
          .add("aof_pending_rewrite", waiting)
          .add("aof_buffer_length", writer.unwrittenBytes())
          .add("aof_unsynced_bytes", writer.unsyncedBytes())
          .add("aof_pending_bio_fsync", writer.isSyncing());
    }
  }
}
