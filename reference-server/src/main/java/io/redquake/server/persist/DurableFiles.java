package io.redquake.server.persist;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Replaces files so that a crash at any moment leaves the whole old one or the whole new one. */
final class DurableFiles {
  /** One fsync of gigabytes would hold up those of the log, which share the disk. */
  private static final long SYNC_EVERY_BYTES = 4L << 20;

  interface Content {
    void writeTo(OutputStream target) throws IOException;
  }

  private DurableFiles() {}

  /** Where the next version of {@code file} is written. What a crash left there is overwritten. */
  static Path draftOf(Path file) {
    return file.resolveSibling("temp-" + file.getFileName());
  }

  /** Writes and syncs a draft, or removes it again if that fails. */
  static void write(Path draft, Content content) throws IOException {
    boolean complete = false;
    try (FileOutputStream target = new SyncingStream(draft)) {
      content.writeTo(target);
      target.getFD().sync();
      complete = true;
    } finally {
      if (!complete) {
        Files.deleteIfExists(draft);
      }
    }
  }

  static void publish(Path draft, Path file) throws IOException {
    Files.move(draft, file, ATOMIC_MOVE);
    syncFolderOf(file);
  }

  /** Where files are not POSIX's, as on Windows, Java cannot open a folder to sync it. */
  static void syncFolderOf(Path file) throws IOException {
    if (!file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      return;
    }
    try (FileChannel folder = FileChannel.open(file.toAbsolutePath().getParent())) {
      folder.force(true);
    }
  }

  private static final class SyncingStream extends FileOutputStream {
    private long unsyncedBytes;

    SyncingStream(Path file) throws IOException {
      super(file.toFile());
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      super.write(bytes, offset, length);
      unsyncedBytes += length;
      if (unsyncedBytes >= SYNC_EVERY_BYTES) {
        unsyncedBytes = 0;
        getChannel().force(false);
      }
    }
  }
}
