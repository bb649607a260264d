package io.redquake.server.persist;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.command.InfoSections;
import io.redquake.server.dispatch.Call;
import io.redquake.server.persist.Images.Purpose;
import org.jspecify.annotations.Nullable;

/** Writes the dump file: on command, at save points and at shutdown. */
final class Saves {
  private static final long RETRY_MILLIS = 5_000;
  private static final String IN_PROGRESS = "ERR Background save already in progress";

  private final Server server;
  private final PersistSettings settings;
  private final Images images;
  private final Runnable onHealthChange;
  private long savedDirty;
  private long savedMillis = System.currentTimeMillis();
  private long triedMillis;
  private long lastDurationSeconds = -1;
  private long count;
  private boolean scheduled;
  private boolean failing;

  Saves(Server server, PersistSettings settings, Images images, Runnable onHealthChange) {
    this.server = server;
    this.settings = settings;
    this.images = images;
    this.onHealthChange = onHealthChange;
  }

  boolean hasSavePoints() {
    return !settings.savePoints.get().isEmpty();
  }

  /** The error for writes while saving fails, if the settings ask for one. */
  @Nullable String refusal() {
    return failing && hasSavePoints() && settings.stopWritesOnSaveError.get()
        ? "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist"
            + " to disk. Commands that may modify the data set are disabled, because this instance"
            + " is configured to report errors during writes if RDB snapshotting fails"
            + " (stop-writes-on-bgsave-error option). Please check the Redis logs for details"
            + " about the RDB error."
        : null;
  }

  /** What has just been loaded is no change. */
  void markSaved() {
    savedDirty = server.keyspace().dirty();
  }

  void save(Call call) {
    if (images.isRunning(Purpose.DUMP)) {
      throw new CommandException(IN_PROGRESS);
    }
    if (!saveNow()) {
      throw new CommandException("ERR Saving failed; the server's log says why");
    }
    call.reply().ok();
  }

  void backgroundSave(Call call) {
    boolean schedule = call.count() == 2 && call.is(1, "schedule");
    if (call.count() > 1 && !schedule) {
      throw CommandException.syntax();
    }
    if (images.isRunning(Purpose.DUMP)) {
      throw new CommandException(IN_PROGRESS);
    }
    // Inside a transaction the image would hold half of it.
    boolean inTransaction = call.client().isInMulti();
    if (!images.isRunning() && !inTransaction) {
      start(true);
      call.reply().status("Background saving started");
    } else if (schedule || inTransaction) {
      scheduled = true;
      call.reply().status("Background saving scheduled");
    } else {
      throw new CommandException(
          "ERR Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE"
              + " in order to schedule a BGSAVE whenever possible.");
    }
  }

  void lastSave(Call call) {
    call.reply().integer(savedMillis / 1_000);
  }

  /** Holds the command thread until the file is durable, and returns whether it is. */
  boolean saveNow() {
    images.cancel(Purpose.DUMP);
    images.finish();
    long before = count;
    start(false);
    images.finish();
    return count > before;
  }

  void cron() {
    long now = System.currentTimeMillis();
    if (images.isRunning() || (failing && now - triedMillis < RETRY_MILLIS)) {
      return;
    }
    long changes = server.keyspace().dirty() - savedDirty;
    boolean due = scheduled;
    for (PersistSettings.SavePoint point : settings.savePoints.get()) {
      due |= changes >= point.changes() && now - savedMillis > 1_000 * point.seconds();
    }
    if (due) {
      start(true);
    }
  }

  private void start(boolean inBackground) {
    long dirty = server.keyspace().dirty();
    scheduled &= !inBackground;
    triedMillis = System.currentTimeMillis();
    images.start(Purpose.DUMP, settings.dumpFile(), failure -> ended(failure, dirty, inBackground));
  }

  private void ended(@Nullable String failure, long dirty, boolean inBackground) {
    long now = System.currentTimeMillis();
    if (inBackground) {
      lastDurationSeconds = (now - triedMillis) / 1_000;
    }
    if (failure == null) {
      server.log().notice("DB saved on disk");
      savedDirty = dirty;
      savedMillis = now;
      failing = false;
      count++;
    } else if (!failure.equals(Images.CANCELLED)) {
      server.log().warning("Saving " + settings.dumpFile() + " failed: " + failure);
      failing |= inBackground;
    }
    onHealthChange.run();
  }

  void describe(InfoSections.Fields fields) {
    fields
        .add("rdb_changes_since_last_save", server.keyspace().dirty() - savedDirty)
        .add("rdb_bgsave_in_progress", images.isRunning(Purpose.DUMP))
        .add("rdb_last_save_time", savedMillis / 1_000)
        .add("rdb_last_bgsave_status", failing ? "err" : "ok")
        .add("rdb_last_bgsave_time_sec", lastDurationSeconds)
        .add("rdb_current_bgsave_time_sec", images.runningSeconds(Purpose.DUMP))
        .add("rdb_saves", count);
  }
}
