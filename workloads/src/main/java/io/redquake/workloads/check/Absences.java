package io.redquake.workloads.check;

import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.History;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.function.LongFunction;
import java.util.function.Predicate;

/**
 * Reads that found nothing where an acknowledged write should have been. Whether a rollback or
 * eviction explains them is known only after the run, so they are kept in a history.
 */
public final class Absences {
  private static final int MAX_COUNTED_KEYS = 4_000_000;

  private Absences() {}

  /** Fills in an entry for a read, given when the write was sent and acknowledged. */
  public static Entry since(Entry read, long writeSentNanos, long writeAckedNanos) {
    return read.values(read.startNanos - writeAckedNanos, writeAckedNanos - writeSentNanos);
  }

  /** How long before the read began the write had been acknowledged. */
  public static long ageNanos(Entry read) {
    return read.value;
  }

  public static long writeSentNanos(Entry read) {
    return read.startNanos - read.value - read.extra;
  }

  /**
   * Judges a history of absences. Each key counts as one lost write, which is a lower bound.
   *
   * @param keyName names a key by its number
   */
  public static void judge(Review review, History history, LongFunction<String> keyName) {
    judge(review, history, keyName, _ -> false);
  }

  /** As above, but for those entries that are {@code exempt}. */
  public static void judge(
      Review review, History history, LongFunction<String> keyName, Predicate<Entry> exempt) {
    review.countLoss(false);
    LongOpenHashSet counted = new LongOpenHashSet();
    history.forEach(
        review.budget(),
        read -> {
          if (!exempt.test(read)) {
            long ackedNanos = read.startNanos - read.value;
            boolean isNew = counted.size() < MAX_COUNTED_KEYS && counted.add(read.key);
            review.lost(
                isNew ? 1 : 0,
                writeSentNanos(read),
                ackedNanos,
                read.endNanos,
                () -> proof(keyName.apply(read.key), read, ackedNanos));
          }
        });
  }

  private static Proof proof(String key, Entry read, long ackedNanos) {
    return new Proof(
        "a read did not find " + key + ", written " + Proof.time(read.value) + " earlier",
        new Witness("writer", "wrote " + key, writeSentNanos(read), ackedNanos),
        new Witness(Entry.who(read.connection), "did not find it", read.startNanos, read.endNanos));
  }
}
