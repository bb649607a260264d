package io.redquake.workloads.history;

import io.redquake.workloads.api.RunException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** One thread's part of a history: a file that is written in blocks while the run goes on. */
public final class Recorder {
  private static final int BLOCK_BYTES = 64 * 1024;

  private final Path file;
  private final Entry entry = new Entry();
  private final byte[] block = new byte[BLOCK_BYTES + Entry.MAX_BYTES];
  private int filled;
  private long writtenBytes;
  private @Nullable OutputStream output;
  private @Nullable IOException failure;

  Recorder(Path file) {
    this.file = file;
  }

  /** An entry to fill in and {@link #add}. */
  public Entry entry() {
    return entry;
  }

  public void add(Entry next) {
    filled = next.encode(block, filled);
    if (filled >= BLOCK_BYTES) {
      writeBlock();
    }
  }

  long bytes() {
    return writtenBytes + filled;
  }

  /** Gives the array and offset of each encoded entry, in the order they were added. */
  void scan(Budget budget, ObjIntConsumer<byte[]> visitor) {
    if (filled > 0) {
      writeBlock();
    }
    if (failure != null) {
      throw new RunException("Cannot write the history " + file + ": " + failure.getMessage());
    }
    if (writtenBytes == 0) {
      return;
    }
    try (InputStream input = Files.newInputStream(file)) {
      byte[] bytes = new byte[block.length];
      int kept = 0;
      for (int count; (count = input.readNBytes(bytes, kept, bytes.length - kept)) > 0; ) {
        budget.check();
        int limit = kept + count;
        int at = 0;
        while (limit - at >= Entry.LENGTH_BYTES && limit - at >= Entry.length(bytes, at)) {
          visitor.accept(bytes, at);
          at += Math.max(Entry.LENGTH_BYTES, Entry.length(bytes, at));
        }
        kept = limit - at;
        System.arraycopy(bytes, at, bytes, 0, kept);
      }
    } catch (IOException e) {
      throw new RunException("Cannot read the history " + file + ": " + e.getMessage(), e);
    }
  }

  void close() {
    try {
      if (output != null) {
        output.close();
      }
    } catch (IOException e) {
      failure = e;
    }
  }

  private void writeBlock() {
    // A full disk must not look like a server's fault, so it is told when the history is read.
    try {
      if (failure == null) {
        if (output == null) {
          // Unlike a channel, this stream is not closed by an interrupt.
          output = new FileOutputStream(file.toFile());
        }
        output.write(block, 0, filled);
        writtenBytes += filled;
      }
    } catch (IOException e) {
      failure = e;
    }
    filled = 0;
  }
}
