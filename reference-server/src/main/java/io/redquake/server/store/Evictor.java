package io.redquake.server.store;

import io.redquake.server.base.Slice;
import io.redquake.server.config.Config;
import io.redquake.server.config.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Chooses keys to evict as Redis does: it samples a few in each database, and keeps the best
 * candidates from one eviction to the next.
 */
public final class Evictor {
  private static final int POOL_SIZE = 16;

  /** The higher the score, the sooner it goes. */
  private record Candidate(Database database, Slice key, long score) {}

  private final Keyspace keyspace;
  private final Setting<Integer> samples;

  /** In order of score. */
  private final List<Candidate> pool = new ArrayList<>();

  private EvictionPolicy poolPolicy = EvictionPolicy.NOEVICTION;
  private int nextDatabase;

  public Evictor(Keyspace keyspace, Config config) {
    this.keyspace = keyspace;
    samples = config.integer("maxmemory-samples", 5, 1, 64);
  }

  /** Returns false if the policy allows no key to go. */
  public boolean evictOne() {
    EvictionPolicy policy = keyspace.access.policy();
    if (policy == EvictionPolicy.NOEVICTION) {
      return false;
    }
    if (policy.isRandom()) {
      return evictRandom(policy);
    }
    if (policy != poolPolicy) {
      poolPolicy = policy;
      pool.clear();
    }
    while (refill(policy)) {
      while (!pool.isEmpty()) {
        Candidate best = pool.removeLast();
        KeyTable table = evictable(best.database, policy);
        byte[] key = best.key.bytes();
        Object stored = table.find(table.hash(key, 0, key.length), key, 0, key.length);
        if (stored != null) {
          best.database.drop(stored, EventClass.EVICTED);
          return true;
        }
      }
    }
    return false;
  }

  private boolean evictRandom(EvictionPolicy policy) {
    for (int i = 0; i < keyspace.databaseCount(); i++) {
      Database database = keyspace.database(nextDatabase);
      nextDatabase = (nextDatabase + 1) % keyspace.databaseCount();
      Object stored = evictable(database, policy).random(ThreadLocalRandom.current());
      if (stored != null) {
        database.drop(stored, EventClass.EVICTED);
        return true;
      }
    }
    return false;
  }

  /** Returns whether any key may be evicted. */
  private boolean refill(EvictionPolicy policy) {
    boolean any = false;
    for (int i = 0; i < keyspace.databaseCount(); i++) {
      Database database = keyspace.database(i);
      KeyTable table = evictable(database, policy);
      for (int left = Math.min(samples.get(), table.size()); left > 0; left--) {
        Object stored = table.random(ThreadLocalRandom.current());
        if (stored != null) {
          offer(database, Records.of(stored), policy);
          any = true;
        }
      }
    }
    return any;
  }

  private void offer(Database database, byte[] record, EvictionPolicy policy) {
    long score;
    if (policy == EvictionPolicy.VOLATILE_TTL) {
      score = -Records.expiry(record);
    } else {
      score =
          policy.countsFrequency()
              ? -keyspace.access.frequency(record)
              : keyspace.access.idleSeconds(record);
    }
    int place = 0;
    while (place < pool.size() && pool.get(place).score < score) {
      place++;
    }
    if (place > 0 || pool.size() < POOL_SIZE) {
      pool.add(place, new Candidate(database, Records.key(record).copy(), score));
      if (pool.size() > POOL_SIZE) {
        pool.removeFirst();
      }
    }
  }

  private static KeyTable evictable(Database database, EvictionPolicy policy) {
    return policy.evictsAnyKey() ? database.contents.keys : database.contents.expiring;
  }
}
