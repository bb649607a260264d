package io.redquake.server.persist;

import io.redquake.server.store.Entry;
import io.redquake.server.store.Keyspace;
import io.redquake.server.store.Snapshot;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Writes the data of one moment to a file while commands go on. In place of Redis's fork, the
 * command thread copies keys in short steps, and a thread of its own encodes and writes them.
 */
final class ImageJob {
  private static final long STEP_NANOS = 250_000;
  private static final int KEYS_BETWEEN_CHECKS = 16;

  /** The steps wait while this much is unwritten. Keys about to change cannot, and add to it. */
  private static final long MAX_QUEUED_BYTES = 8L << 20;

  private record Batch(List<SavedKey> keys, long heapBytes, boolean last) {}

  private final Keyspace keyspace;
  private final Snapshot snapshot;
  private final Runnable wakeCommandThread;
  private final long keyDelayNanos;
  private final BlockingQueue<Batch> queue = new LinkedBlockingQueue<>();
  private final AtomicLong queuedBytes = new AtomicLong();
  private final CompletableFuture<Boolean> written = new CompletableFuture<>();
  private final Thread writer;
  private volatile @Nullable String failure;

  private List<SavedKey> copied = new ArrayList<>();
  private long copiedBytes;
  private boolean allCopied;

  ImageJob(
      Keyspace keyspace,
      Path draft,
      Path file,
      ImageFormat format,
      long keyDelayNanos,
      Runnable wake) {
    this.keyspace = keyspace;
    this.keyDelayNanos = keyDelayNanos;
    this.wakeCommandThread = wake;
    snapshot = keyspace.beginSnapshot(this::copy);
    writer =
        Thread.ofPlatform()
            .name("redquake-save")
            .daemon()
            .unstarted(() -> write(draft, file, format));
    writer.start();
  }

  /** Copies some keys, and returns whether it could go on at once. */
  boolean step() {
    if (allCopied) {
      return false;
    }
    long start = System.nanoTime();
    boolean more = true;
    while (more && hasRoom() && System.nanoTime() - start < STEP_NANOS) {
      more = snapshot.step(KEYS_BETWEEN_CHECKS);
    }
    allCopied = !more;
    if (allCopied || !copied.isEmpty()) {
      queuedBytes.addAndGet(copiedBytes);
      queue.add(new Batch(copied, copiedBytes, allCopied));
      copied = new ArrayList<>();
      copiedBytes = 0;
    }
    return more && hasRoom();
  }

  boolean isDone() {
    return allCopied && written.isDone();
  }

  /** Why there is no file, once done; null if there is one. */
  @Nullable String failure() {
    return written.getNow(false) ? null : failure;
  }

  /** Holds the command thread until it is done. */
  void finish() {
    while (!allCopied) {
      if (!step() && !allCopied) {
        LockSupport.parkNanos(STEP_NANOS);
      }
    }
    written.join();
  }

  /** Returns when the file has either appeared or never will. The steps still have to run out. */
  void abandon(String reason) {
    failure = reason;
    queue.add(new Batch(List.of(), 0, true));
    LockSupport.unpark(writer);
    written.join();
  }

  private boolean hasRoom() {
    return failure != null || queuedBytes.get() + copiedBytes < MAX_QUEUED_BYTES;
  }

  private void copy(int database, Entry entry) {
    if (failure != null) {
      return;
    }
    try {
      SavedKey key = new SavedKey(database, entry, keyspace.access());
      copied.add(key);
      copiedBytes += key.heapBytes;
    } catch (OutOfMemoryError e) {
      failure = "the heap has no room for a copy of a key";
      copied.clear();
    }
  }

  private void write(Path draft, Path file, ImageFormat format) {
    try {
      DurableFiles.write(draft, target -> writeKeys(format, target));
      DurableFiles.publish(draft, file);
      written.complete(true);
    } catch (IOException | RuntimeException | Error e) {
      failure = failure == null ? e.toString() : failure;
    } finally {
      queue.clear();
      written.complete(false);
      wakeCommandThread.run();
    }
  }

  private void writeKeys(ImageFormat format, OutputStream target) throws IOException {
    ImageFormat.Writer image = format.start(target);
    Batch batch;
    do {
      batch = take();
      for (SavedKey key : batch.keys()) {
        requireNoFailure();
        image.key(key);
        if (keyDelayNanos > 0) {
          LockSupport.parkNanos(keyDelayNanos);
        }
      }
      if (queuedBytes.addAndGet(-batch.heapBytes()) + batch.heapBytes() >= MAX_QUEUED_BYTES) {
        wakeCommandThread.run();
      }
      requireNoFailure();
    } while (!batch.last());
    image.end();
  }

  private Batch take() throws InterruptedIOException {
    try {
      return queue.take();
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
  }

  private void requireNoFailure() throws IOException {
    if (failure != null) {
      throw new IOException(failure);
    }
  }
}
