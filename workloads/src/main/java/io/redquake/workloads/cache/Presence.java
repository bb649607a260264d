package io.redquake.workloads.cache;

import io.redquake.workloads.api.Operation;
import io.redquake.workloads.check.Absences;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.history.Recorder;
import io.redquake.workloads.kit.Range;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** Which keys must be there, and by which write: all that is needed to judge a miss. */
final class Presence {
  /** The kind of entry for a miss on a replica. */
  static final int ON_REPLICA = 1;

  private static final int MAX_TRACKED_KEYS = 10_000_000;
  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final long LOW_HALF = 0xFFFF_FFFFL;

  private final long originNanos;
  private final long lifeNanos;

  /** For each key a write's times, in milliseconds from the origin, or 0. Null if not needed. */
  private final @Nullable AtomicLongArray writes;

  private boolean preloaded;
  private long preloadSentNanos;
  private long preloadAckedNanos;

  Presence(CacheSettings settings, long nowNanos) {
    Range ttl = settings.ttlMillis();
    originNanos = nowNanos;
    lifeNanos = ttl == null ? Long.MAX_VALUE : settings.tolerance().shortestNanos(ttl.min());
    writes =
        ttl == null && settings.preload()
            ? null
            : new AtomicLongArray(Math.min(settings.keys().count(), MAX_TRACKED_KEYS));
  }

  void preloaded(long sentNanos, long ackedNanos) {
    preloaded = true;
    preloadSentNanos = sentNanos;
    preloadAckedNanos = ackedNanos;
  }

  void written(int key, long sentNanos, long ackedNanos) {
    if (writes != null && key < writes.length()) {
      long sentMillis = (sentNanos - originNanos) / NANOS_PER_MILLI;
      long ackedMillis = (ackedNanos - originNanos) / NANOS_PER_MILLI + 1;
      writes.setOpaque(key, sentMillis << 32 | ackedMillis);
    }
  }

  /** Records a miss, unless the key may have expired or was not yet written. */
  void missed(Recorder recorder, int key, int connection, Operation operation, long endNanos) {
    long startNanos = operation.sentNanos();
    long times = writes != null && key < writes.length() ? writes.getOpaque(key) : 0;
    long sentNanos = originNanos + (times >>> 32) * NANOS_PER_MILLI;
    long ackedNanos = originNanos + (times & LOW_HALF) * NANOS_PER_MILLI;
    if (times == 0 || ackedNanos >= startNanos) {
      if (!preloaded) {
        return;
      }
      sentNanos = preloadSentNanos;
      ackedNanos = preloadAckedNanos;
    }
    // Whichever write the server applied last, it did so after this one was sent.
    if (endNanos - sentNanos < lifeNanos) {
      Entry read =
          recorder
              .entry()
              .set(
                  key,
                  operation.onReplica() ? ON_REPLICA : 0,
                  Outcome.OK,
                  connection,
                  startNanos,
                  endNanos);
      recorder.add(Absences.since(read, sentNanos, ackedNanos));
    }
  }
}
