package io.redquake.server.persist;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.Server;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Link;
import io.redquake.server.dispatch.Propagation;
import io.redquake.server.persist.PersistSettings.Fsync;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Appends each turn's changes to the open increment before any of its replies leave, with one write
 * and, under {@code always}, one fsync for all clients.
 */
final class LogWriter implements Propagation.Sink {
  private static final int KEPT_BYTES = 1 << 20;
  private static final long SYNC_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Server server;
  private final PersistSettings settings;
  private final Executor syncThread;
  private final BooleanSupplier isImageRunning;
  private final Runnable onHealthChange;
  private final RespWriter unwritten = new RespWriter();

  private @Nullable LogFile file;
  private CompletableFuture<Void> syncing = CompletableFuture.completedFuture(null);
  private long syncStartNanos = System.nanoTime();
  private long dirtyAtLastAppend;

  /** Whether a reply that is waiting acknowledges something in {@link #unwritten}. */
  private boolean repliesAtStake;

  private @Nullable String writeFailure;
  private @Nullable String syncFailure;

  LogWriter(
      Server server,
      PersistSettings settings,
      Executor syncThread,
      BooleanSupplier isImageRunning,
      Runnable onHealthChange) {
    this.server = server;
    this.settings = settings;
    this.syncThread = syncThread;
    this.isImageRunning = isImageRunning;
    this.onHealthChange = onHealthChange;
    server.network().beforeReplies(this::beforeReplies);
  }

  @Override
  public void append(byte[] resp, int offset, int length) {
    LengthNotes.copyWithNotes(resp, offset, length, unwritten);
    repliesAtStake |= server.keyspace().dirty() != dirtyAtLastAppend;
    dirtyAtLastAppend = server.keyspace().dirty();
  }

  boolean isOpen() {
    return file != null;
  }

  long size() {
    return file == null ? 0 : file.size();
  }

  int unwrittenBytes() {
    return unwritten.size();
  }

  long unsyncedBytes() {
    return file == null ? 0 : file.unsyncedBytes();
  }

  boolean isSyncing() {
    return !syncing.isDone();
  }

  @Nullable String failure() {
    return writeFailure != null ? writeFailure : syncFailure;
  }

  /** Goes on in {@code next}. What came before must have been through {@link #makeDurable}. */
  void switchTo(LogFile next) {
    close();
    file = next;
    server.propagation().addSink(this);
  }

  void close() {
    if (file == null) {
      return;
    }
    server.propagation().removeSink(this);
    syncing.join();
    try {
      file.close();
    } catch (IOException e) {
      server.log().warning("Closing the append-only file failed: " + e);
    }
    file = null;
    unwritten.clearAndShrink(KEPT_BYTES);
    setFailures(null, null);
  }

  void makeDurable() throws IOException {
    if (file != null) {
      if (!write(file)) {
        throw new IOException(writeFailure);
      }
      file.sync();
    }
  }

  LogFile.Loss discardUnsynced() throws IOException {
    unwritten.clear();
    return file == null ? LogFile.Loss.NONE : file.discardUnsynced();
  }

  void cron() {
    LogFile open = file;
    if (open == null) {
      return;
    }
    if (writeFailure != null) {
      writeOrDisconnect(open);
    }
    boolean wanted = syncFailure != null || (policy() != Fsync.NO && !open.isSynced());
    if (wanted && syncing.isDone() && System.nanoTime() - syncStartNanos >= SYNC_PERIOD_NANOS) {
      syncStartNanos = System.nanoTime();
      syncing = CompletableFuture.runAsync(() -> syncInBackground(open), syncThread);
    }
  }

  private void syncInBackground(LogFile synced) {
    try {
      synced.sync();
      server.loop().submit(() -> setFailures(writeFailure, null));
    } catch (IOException e) {
      String failure = String.valueOf(e.getMessage());
      server.loop().submit(() -> setFailures(writeFailure, isOpen() ? failure : null));
    }
  }

  private void beforeReplies() {
    if (file == null || unwritten.size() == 0) {
      return;
    }
    // While the disk is full, expiry alone is no reason to try again before cron does.
    if (writeFailure == null || repliesAtStake) {
      writeOrDisconnect(file);
    }
  }

  private void writeOrDisconnect(LogFile open) {
    if (write(open) || !repliesAtStake) {
      return;
    }
    repliesAtStake = false;
    // The writes have happened and are not logged. Neither OK nor an error would be true.
    for (Client client : server.clients().all()) {
      Link link = client.link();
      if (link != null && link.unsentBytes() > 0) {
        link.close();
      }
    }
  }

  private boolean write(LogFile open) {
    if (unwritten.size() == 0) {
      return true;
    }
    boolean sync = policy() == Fsync.ALWAYS;
    long start = System.nanoTime();
    try {
      open.append(unwritten.buffer(), unwritten.size(), sync);
    } catch (IOException e) {
      setFailures(String.valueOf(e.getMessage()), syncFailure);
      return false;
    }
    long nanos = System.nanoTime() - start;
    server.dispatcher().latency().record(sync ? "aof-fsync-always" : "aof-write", nanos);
    unwritten.clearAndShrink(KEPT_BYTES);
    repliesAtStake = false;
    setFailures(null, syncFailure);
    return true;
  }

  private Fsync policy() {
    return settings.noFsyncOnRewrite.get() && isImageRunning.getAsBoolean()
        ? Fsync.NO
        : settings.fsync.get();
  }

  private void setFailures(@Nullable String ofWrite, @Nullable String ofSync) {
    boolean failedBefore = failure() != null;
    writeFailure = ofWrite;
    syncFailure = ofSync;
    if (failedBefore != (failure() != null)) {
      server
          .log()
          .warning(
              failedBefore
                  ? "The append-only file can be written again"
                  : "Writing the append-only file failed, so writes are refused: " + failure());
      onHealthChange.run();
    }
  }
}
