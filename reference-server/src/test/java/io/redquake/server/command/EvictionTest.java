package io.redquake.server.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.WithServer;
import io.redquake.server.dispatch.Admission;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EvictionTest extends WithServer {
  private static final String VALUE = "v".repeat(1_000);

  @ParameterizedTest
  @ValueSource(strings = {"allkeys-lru", "allkeys-lfu", "allkeys-random"})
  void memoryStaysAtTheLimit(String policy) {
    long limit = limitTo(300_000, policy);
    for (int i = 0; i < 1_000; i++) {
      run("SELECT " + i % 2, "SET key" + i + " " + VALUE);
    }
    eventually(() -> Long.parseLong(client.info("used_memory")) <= limit);
    assertThat(Long.parseLong(client.info("evicted_keys"))).isBetween(700L, 800L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl"})
  void volatilePoliciesNeverEvictAKeyWithoutATtl(String policy) {
    limitTo(300_000, policy);
    int lasting = 0;
    while (client.run("SET lasting" + lasting + " " + VALUE).equals("OK")) {
      assertThat(++lasting).isLessThan(1_000);
      client.run("SET passing" + lasting + " " + VALUE + " EX 1000");
    }
    assertThat((List<?>) run("KEYS lasting*")).hasSize(lasting).hasSizeGreaterThan(250);
    assertThat(client.info("evicted_keys")).isNotEqualTo("0");
  }

  @Test
  void volatileTtlEvictsWhatExpiresSoonest() {
    limitTo(300_000, "volatile-ttl");
    for (int i = 0; i < 200; i++) {
      run("SET late" + i + " " + VALUE + " EX 9000", "SET soon" + i + " " + VALUE + " EX 1000");
    }
    assertThat((List<?>) run("KEYS late*")).hasSizeGreaterThan(180);
    assertThat((List<?>) run("KEYS soon*")).hasSizeLessThan(120);
  }

  @Test
  void noEvictionRefusesGrowthButNotReadsOrDeletes() {
    run("SET k v", "CONFIG SET maxmemory 1");
    assertThat(client.run("SET j v")).isEqualTo("-" + Admission.OUT_OF_MEMORY);
    assertThat(List.of(run("GET k"), run("DEL k"))).containsExactly("v", 1L);
  }

  private long limitTo(long roomBytes, String policy) {
    client.info("used_memory");
    long limit = Long.parseLong(client.info("used_memory")) + roomBytes;
    run("CONFIG SET maxmemory " + limit + " maxmemory-policy " + policy);
    return limit;
  }
}
