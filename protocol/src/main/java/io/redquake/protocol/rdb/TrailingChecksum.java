package io.redquake.protocol.rdb;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Sums the buffers that a reader is done with on another thread, while the reader goes on. */
final class TrailingChecksum {
  private static final int MOST_BUFFERS_BEHIND = 8;

  /** Its one thread exists only while there is work. */
  private static final Executor SUMMER =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Thread.ofPlatform().daemon().name("dump-checksum").factory());

  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Lent(byte[] buffer, CompletableFuture<Long> summed) {}

  private final Queue<Lent> lent = new ArrayDeque<>(MOST_BUFFERS_BEHIND + 1);
  private CompletableFuture<Long> sum = CompletableFuture.completedFuture(0L);

  /**
   * Adds the first {@code count} bytes of a buffer, which may only be read from now on. Returns
   * another of its size.
   */
  byte[] exchange(byte[] buffer, int count) {
    sum = sum.thenApplyAsync(before -> Crc64.update(before, buffer, 0, count), SUMMER);
    lent.add(new Lent(buffer, sum));
    if (lent.size() <= MOST_BUFFERS_BEHIND) {
      return new byte[buffer.length];
    }
    Lent oldest = lent.remove();
    oldest.summed().join();
    return oldest.buffer();
  }

  /** The checksum of all that was added, and then of the first {@code count} bytes of one more. */
  long with(byte[] buffer, int count) {
    return Crc64.update(sum.join(), buffer, 0, count);
  }
}
