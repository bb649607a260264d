package io.redquake.server.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The same Zipf requests to this server and to Redis 7.2, in step, with memory limits that are
 * steered so that each holds the same number of keys. LRU counts whole seconds, so this takes real
 * time; {@code -Dredquake.hitRatioSeconds} makes it longer.
 */
class HitRatioTest {
  private static final int KEYS = 100_000;
  private static final int HELD = 5_000;
  private static final int BATCH = 100;
  private static final int BATCHES_PER_SECOND = 100;
  private static final int SECONDS = Integer.getInteger("redquake.hitRatioSeconds", 8);
  private static final String VALUE = "v".repeat(200);

  /** A cache that stores what it missed. */
  private static final class Cache {
    final TestClient client;
    long limitBytes;
    long hits;
    long heldTotal;

    Cache(TestClient client, String policy) {
      this.client = client;
      client.call("CONFIG", "SET", "maxmemory-policy", policy);
      pipeline(IntStream.range(KEYS - HELD, KEYS).boxed().toList(), true);
      limitBytes = Long.parseLong(client.info("used_memory"));
    }

    void request(List<Integer> keys, boolean measured) {
      long held = (Long) client.run("DBSIZE");
      limitBytes += (HELD - held) * VALUE.length() / 2;
      client.call("CONFIG", "SET", "maxmemory", limitBytes);
      List<Integer> missed = pipeline(keys, false);
      pipeline(missed, true);
      hits += measured ? keys.size() - missed.size() : 0;
      heldTotal += measured ? held : 0;
    }

    /** Returns the keys whose reply was null. */
    private List<Integer> pipeline(List<Integer> keys, boolean store) {
      RespWriter out = new RespWriter();
      for (int key : keys) {
        out.command(
            store ? new Object[] {"SET", KEYS + key, VALUE} : new Object[] {"GET", KEYS + key});
      }
      client.sendRaw(out.toByteArray());
      return keys.stream().filter(_ -> client.read() == null).toList();
    }
  }

  @Test
  void isWithinThreePointsOfRedis(@TempDir Path folder) {
    Path redis = Programs.redis72("redis-server");
    try (EmbeddedServer ourLru = EmbeddedServer.start();
        EmbeddedServer ourLfu = EmbeddedServer.start();
        RealServer realLru = RealServer.start(redis, folder);
        RealServer realLfu = RealServer.start(redis, folder)) {
      List<Cache> caches =
          List.of(
              new Cache(new TestClient(ourLru.port()), "allkeys-lru"),
              new Cache(new TestClient(realLru.port()), "allkeys-lru"),
              new Cache(new TestClient(ourLfu.port()), "allkeys-lfu"),
              new Cache(new TestClient(realLfu.port()), "allkeys-lfu"));
      int measuredBatches = drive(caches);
      double[] percent =
          caches.stream()
              .mapToDouble(cache -> 100.0 * cache.hits / measuredBatches / BATCH)
              .toArray();
      System.out.printf(
          "Hits, here and in Redis: LRU %.1f%% and %.1f%%, LFU %.1f%% and %.1f%%%n",
          percent[0], percent[1], percent[2], percent[3]);
      for (Cache cache : caches) {
        assertThat((double) cache.heldTotal / measuredBatches).isCloseTo(HELD, within(HELD / 50.0));
        cache.client.close();
      }
      assertThat(percent[0]).isCloseTo(percent[1], within(3.0));
      assertThat(percent[2]).isCloseTo(percent[3], within(3.0));
    }
  }

  /** Returns the number of batches measured: the second half. */
  private static int drive(List<Cache> caches) {
    double[] cumulative = IntStream.rangeClosed(1, KEYS).mapToDouble(rank -> 1.0 / rank).toArray();
    Arrays.parallelPrefix(cumulative, Double::sum);
    Random random = new Random(11);
    int batches = SECONDS * BATCHES_PER_SECOND;
    long startNanos = System.nanoTime();
    for (int i = 0; i < batches; i++) {
      List<Integer> keys =
          random
              .doubles(BATCH, 0, cumulative[KEYS - 1])
              .mapToObj(point -> ~Arrays.binarySearch(cumulative, point))
              .toList();
      for (Cache cache : caches) {
        cache.request(keys, i >= batches / 2);
      }
      LockSupport.parkNanos(
          startNanos + i * 1_000_000_000L / BATCHES_PER_SECOND - System.nanoTime());
    }
    return batches - batches / 2;
  }
}
