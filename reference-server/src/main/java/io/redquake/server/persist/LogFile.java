package io.redquake.server.persist;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** The increment being written. One thread appends; another may {@link #sync} meanwhile. */
final class LogFile implements AutoCloseable {
  /** The JDK copies each write into a native buffer of the same size, and keeps that. */
  private static final int MAX_WRITE_BYTES = 1 << 20;

  private final FileChannel channel;
  private volatile long size;
  private long syncedSize;
  private long unsyncedSinceMillis;

  /** What a power cut took: how much, and how long ago the first of it was written. */
  record Loss(long bytes, long ageMillis) {
    static final Loss NONE = new Loss(0, 0);
  }

  LogFile(Path file) throws IOException {
    channel = FileChannel.open(file, CREATE, WRITE);
    try {
      size = channel.size();
      // An earlier process may have been killed before it synced.
      sync();
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  long size() {
    return size;
  }

  synchronized long unsyncedBytes() {
    return size - syncedSize;
  }

  boolean isSynced() {
    return unsyncedBytes() == 0;
  }

  /** Appends all of the bytes or, if the file can be cut back, none of them. */
  void append(byte[] bytes, int length, boolean sync) throws IOException {
    long start = size;
    try {
      for (int done = 0; done < length; ) {
        ByteBuffer part = ByteBuffer.wrap(bytes, done, Math.min(length - done, MAX_WRITE_BYTES));
        done += channel.write(part, start + done);
      }
      if (sync) {
        channel.force(false);
      }
      noteWritten(start + length, sync);
    } catch (IOException e) {
      // Should this fail too, the next attempt starts with the same bytes at the same place.
      channel.truncate(start);
      throw e;
    }
  }

  void sync() throws IOException {
    long covered = size;
    long startMillis = System.currentTimeMillis();
    if (!isSynced()) {
      channel.force(false);
      noteSynced(covered, startMillis);
    }
  }

  /** Does to the file the worst that a power cut may. */
  synchronized Loss discardUnsynced() throws IOException {
    channel.truncate(syncedSize);
    channel.close();
    return isSynced()
        ? Loss.NONE
        : new Loss(size - syncedSize, System.currentTimeMillis() - unsyncedSinceMillis);
  }

  private synchronized void noteWritten(long newSize, boolean synced) {
    if (synced) {
      syncedSize = newSize;
    } else if (isSynced()) {
      unsyncedSinceMillis = System.currentTimeMillis();
    }
    size = newSize;
  }

  private synchronized void noteSynced(long covered, long startMillis) {
    if (covered > syncedSize) {
      syncedSize = covered;
      unsyncedSinceMillis = startMillis;
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
