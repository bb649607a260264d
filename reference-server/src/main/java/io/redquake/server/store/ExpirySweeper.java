package io.redquake.server.store;

import io.redquake.server.config.Config;
import io.redquake.server.config.Setting;
import java.util.ArrayList;
import java.util.List;

/** Finds keys that have expired and that nobody asks for, by sampling as Redis does. */
public final class ExpirySweeper {
  private static final int MAX_STEPS_PER_SAMPLE = 20;

  private final Keyspace keyspace;
  private final Setting<Integer> effort;
  private final List<Object> sample = new ArrayList<>();
  private int nextDatabase;

  public ExpirySweeper(Keyspace keyspace, Config config) {
    this.keyspace = keyspace;
    effort = config.integer("active-expire-effort", 1, 1, 10);
  }

  /**
   * Samples each database until few of a sample have expired. Returns whether the deadline ended it
   * first.
   */
  public boolean sweep(long deadlineNanos, Runnable afterRemoval) {
    for (int i = 0; i < keyspace.databaseCount(); i++) {
      Database database = keyspace.database(nextDatabase);
      nextDatabase = (nextDatabase + 1) % keyspace.databaseCount();
      while (database.expiringSize() > 0 && sweepSample(database, afterRemoval)) {
        if (System.nanoTime() - deadlineNanos > 0) {
          return true;
        }
      }
      if (database.expiringSize() == 0) {
        database.contents.averageTtlMillis = 0;
      }
    }
    return false;
  }

  /** Returns whether so many had expired that another sample is worth taking. */
  private boolean sweepSample(Database database, Runnable afterRemoval) {
    Contents contents = database.contents;
    int wanted = Math.min(15 + 5 * effort.get(), database.expiringSize());
    for (int step = 0; step < MAX_STEPS_PER_SAMPLE && sample.size() < wanted; step++) {
      contents.expiryCursor =
          contents.expiring.scan(contents.expiryCursor, wanted, sample::add) % KeyTable.END;
    }
    int expired = 0;
    double totalTtlMillis = 0;
    for (Object stored : sample) {
      byte[] record = Records.of(stored);
      if (record.length == 0) {
        // The cursor went round, so that this collection was in the sample twice.
        expired++;
      } else if (database.hasExpired(record)) {
        database.peek(Records.key(record));
        afterRemoval.run();
        expired++;
      } else {
        totalTtlMillis += Records.expiry(record) - keyspace.nowMillis();
      }
    }
    int sampled = sample.size();
    sample.clear();
    if (sampled > expired) {
      long ttl = (long) (totalTtlMillis / (sampled - expired));
      long average = contents.averageTtlMillis;
      contents.averageTtlMillis = average == 0 ? ttl : average + (ttl - average) / 50;
    }
    return sampled == 0 || 100 * expired > (11 - effort.get()) * sampled;
  }
}
