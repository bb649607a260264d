package io.redquake.server.dispatch;

import io.redquake.protocol.resp.Decimals;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.base.Slice;
import java.util.Arrays;

/** Collects words that do not come from a read buffer. Reused, it does not allocate. */
public final class ArgumentsBuilder {
  private static final int KEPT_BYTES = 64 * 1024;
  private static final int KEPT_BOUNDS = 4 * 1024;

  private final RespWriter bytes = new RespWriter(64);
  private final Arguments built = new Arguments();
  private int[] bounds = new int[16];
  private int count;

  public ArgumentsBuilder clear() {
    if (bytes.buffer().length > KEPT_BYTES || bounds.length > KEPT_BOUNDS) {
      built.release();
      bounds = new int[16];
    }
    bytes.clearAndShrink(KEPT_BYTES);
    count = 0;
    return this;
  }

  public ArgumentsBuilder add(Slice word) {
    return add(word.bytes(), word.offset(), word.length());
  }

  public ArgumentsBuilder add(byte[] source, int offset, int length) {
    int start = reserve(length);
    System.arraycopy(source, offset, buffer(), start, length);
    return this;
  }

  public ArgumentsBuilder add(long number) {
    int start = reserve(Decimals.length(number));
    Decimals.write(number, buffer(), start);
    return this;
  }

  public ArgumentsBuilder addAll(Arguments words) {
    for (int i = 0; i < words.count(); i++) {
      add(words.buffer(), words.offset(i), words.length(i));
    }
    return this;
  }

  /** Adds a word and returns where in {@link #buffer()} the caller fills it in. */
  public int reserve(int length) {
    if (2 * count == bounds.length) {
      bounds = Arrays.copyOf(bounds, 2 * bounds.length);
    }
    int start = bytes.reserve(length);
    bounds[2 * count] = start;
    bounds[2 * count + 1] = length;
    count++;
    return start;
  }

  public byte[] buffer() {
    return bytes.buffer();
  }

  public int count() {
    return count;
  }

  public long heapBytes() {
    return bytes.size() + 8L * count;
  }

  /** A view of all words, good until the builder next changes. */
  public Arguments build() {
    view(built, 0, count);
    return built;
  }

  void view(Arguments target, int firstWord, int words) {
    target.wrap(bytes.buffer(), bounds, 2 * firstWord, words);
  }
}
