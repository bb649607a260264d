package io.redquake.workloads.history;

import it.unimi.dsi.fastutil.longs.LongArrays;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;

/** The operations of one run, on disk in a file for each thread. */
public final class History implements AutoCloseable {
  /** What a decoded operation and a checker's tables for it take, at most. */
  private static final int CHECKED_BYTES_PER_OPERATION = 120;

  private static final long MAX_PASS_BYTES = 1 << 29;

  private final Recorder[] recorders;

  public History(Path folder, String name, int threads) {
    recorders = new Recorder[threads + 1];
    Arrays.setAll(recorders, i -> new Recorder(folder.resolve(name + "-" + i + ".history")));
  }

  public Recorder recorder(int thread) {
    return recorders[thread];
  }

  /** For the reads after the load, which come last in any scan. */
  public Recorder finalRecorder() {
    return recorders[recorders.length - 1];
  }

  public long bytes() {
    return Stream.of(recorders).mapToLong(Recorder::bytes).sum();
  }

  /** Visits every entry, thread by thread, each thread's in the order they were recorded. */
  public void forEach(Budget budget, Consumer<Entry> visitor) {
    Entry entry = new Entry();
    scan(budget, (bytes, at) -> visitor.accept(entry.decode(bytes, at)));
  }

  /**
   * Visits the operations of one key after another, each key's in the order of {@link #forEach}.
   * Keys are numbers from 0 without wide gaps. A history that is too big for memory is read in
   * several passes.
   *
   * @throws Budget.Exceeded also, after all other keys, if one key alone was too big
   */
  public void forEachKey(Budget budget, Consumer<KeyHistory> visitor) {
    Sizes sizes = new Sizes();
    scan(budget, sizes::add);
    int tooBig = sizes.dropBiggerThan(budget.memoryBytes() / CHECKED_BYTES_PER_OPERATION);
    long passBytes = Math.min(MAX_PASS_BYTES, budget.memoryBytes() / 2);
    KeyHistory operations = new KeyHistory();
    for (int first = 0, end; first < sizes.keys; first = end) {
      long total = sizes.bytes[first];
      for (end = first + 1; end < sizes.keys && total + sizes.bytes[end] <= passBytes; end++) {
        total += sizes.bytes[end];
      }
      byte[] grouped = group(budget, sizes, first, end, (int) total);
      for (int key = first, at = 0; key < end; at += (int) sizes.bytes[key++]) {
        if (sizes.bytes[key] > 0) {
          budget.check();
          visitor.accept(operations.load(key, grouped, at, (int) sizes.operations[key]));
        }
      }
    }
    if (tooBig > 0) {
      throw new Budget.Exceeded(
          "the operations of "
              + tooBig
              + " keys do not fit in memory; use more keys or a bigger heap");
    }
  }

  @Override
  public void close() {
    Stream.of(recorders).forEach(Recorder::close);
  }

  /** The encoded entries of the keys from {@code first} to {@code end}, sorted by key. */
  private byte[] group(Budget budget, Sizes sizes, int first, int end, int totalBytes) {
    int[] next = new int[end - first];
    for (int i = 1; i < next.length; i++) {
      next[i] = next[i - 1] + (int) sizes.bytes[first + i - 1];
    }
    byte[] grouped = new byte[totalBytes];
    Entry entry = new Entry();
    scan(
        budget,
        (bytes, at) -> {
          int key = (int) entry.decodeKey(bytes, at);
          if (key >= first && key < end && sizes.bytes[key] > 0) {
            int length = Entry.length(bytes, at);
            System.arraycopy(bytes, at, grouped, next[key - first], length);
            next[key - first] += length;
          }
        });
    return grouped;
  }

  private void scan(Budget budget, ObjIntConsumer<byte[]> visitor) {
    for (Recorder recorder : recorders) {
      recorder.scan(budget, visitor);
    }
  }

  /** How much there is of each key. */
  private static final class Sizes {
    private final Entry entry = new Entry();
    private long[] bytes = {};
    private long[] operations = {};
    private int keys;

    void add(byte[] source, int offset) {
      int key = Math.toIntExact(entry.decodeKey(source, offset));
      if (key >= keys) {
        keys = key + 1;
        bytes = LongArrays.grow(bytes, keys);
        operations = LongArrays.grow(operations, keys);
      }
      bytes[key] += Entry.length(source, offset);
      operations[key]++;
    }

    int dropBiggerThan(long maxOperations) {
      int dropped = 0;
      for (int key = 0; key < keys; key++) {
        if (operations[key] > maxOperations || bytes[key] > MAX_PASS_BYTES) {
          bytes[key] = 0;
          dropped++;
        }
      }
      return dropped;
    }
  }
}
