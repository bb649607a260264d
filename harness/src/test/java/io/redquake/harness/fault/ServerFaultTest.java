package io.redquake.harness.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.harness.target.Info;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.testing.Programs;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServerFaultTest {
  private final Path redis = Programs.onPath("redis-server");

  @ParameterizedTest
  @ValueSource(strings = {"KEYS", "HGETALL", "SMEMBERS", "LRANGE", "SORT", "ZUNIONSTORE", "DEL"})
  void slowCommandsDoRealWorkOnDataBuiltBefore(String command) {
    String fault =
        "{kind: slow-command, command: " + command + ", size: 100k, every: 1ms, times: 2}";
    try (Rig rig = new Rig(Rig.process(redis, "slowlog-log-slower-than: 500"), fault)) {
      rig.ask("CONFIG", "RESETSTAT");

      String evidence = rig.start().finish();

      assertThat(evidence)
          .contains(command.equals("DEL") ? "returned 1 " : "returned 100,000 ", "SLOWLOG shows");
      Info info = rig.info();
      assertThat(info.text("cmdstat_" + command.toLowerCase(Locale.ROOT))).startsWith("calls=2,");
      assertThat(info.fields()).doesNotContainKeys("cmdstat_hset", "cmdstat_mset", "cmdstat_zadd");
    }
  }

  @ParameterizedTest
  @CsvSource({"del, del, 2", "unlink, unlink, 2", "expiry, pexpire, 2", "batches, hdel, 1\\d"})
  void aBigDeleteRemovesItsHashInTheChosenWayAndNoOther(String way, String command, String calls) {
    String fault = "{kind: big-delete, by: " + way + ", size: 7000, every: 1ms, times: 2}";
    try (Rig rig = Rig.onRedis(fault)) {
      rig.ask("SET", "mine", 1);
      assertThat(rig.ask("HLEN", "test[1]:fault:0:1")).isEqualTo("7000");
      rig.ask("CONFIG", "RESETSTAT");

      assertThat(rig.start().finish()).contains("the removal took");

      assertThat(rig.ask("DBSIZE")).isEqualTo("1");
      assertThat(rig.ask("GET", "mine")).isEqualTo("1");
      Info info = rig.info();
      assertThat(info.fields().keySet())
          .filteredOn(field -> field.matches("cmdstat_(del|unlink|pexpire|hdel|hset)"))
          .containsExactly("cmdstat_" + command);
      assertThat(info.text("cmdstat_" + command)).matches("calls=" + calls + ",.*");
    }
  }

  @Test
  void aBigDeleteThatIsRefusedHadNoEffectAndOneOnAReplicaIsBadUsage() {
    try (Rig rig = Rig.onRedis("{kind: big-delete, size: 10}")) {
      rig.ask("ACL", "SETUSER", "default", "-del");

      rig.start().run.awaitEnd();

      assertThat(rig.ends()).singleElement().matches(end -> !end.tookEffect());
    }
    assertThatThrownBy(() -> Rig.plan("{kind: big-delete, node: replica}", 1, Rig.RUN))
        .hasMessageContaining("is for a primary");
  }

  @ParameterizedTest
  @CsvSource({"expiry-storm, 20", "big-delete, 1", "'slow-command, command: del', 1"})
  void aFaultThatRepeatsOftenKeepsOneCopyOfItsData(String kind, String keys) {
    try (Rig rig = Rig.onRedis("{kind: " + kind + ", size: 20, every: 1ms, times: 12}")) {
      assertThat(rig.ask("DBSIZE")).isEqualTo(keys);

      rig.start().finish();

      assertThat(rig.ends()).hasSize(12);
    }
  }

  @Test
  void lostDataIsBuiltAgain() {
    try (Rig rig = Rig.onRedis("{kind: slow-command, size: 50k}")) {
      rig.ask("FLUSHALL");

      assertThat(rig.start().finish()).contains("HGETALL returned 50,000");
    }
  }

  @Test
  void aCommandThatHoldsNobodyUpHadNoEffect() {
    String faults = "{kind: slow-command, size: 1, every: 5ms, times: 5}";
    try (Rig rig = new Rig(Rig.process(redis, "slowlog-log-slower-than: 0"), faults)) {
      rig.start().run.awaitEnd();

      assertThat(rig.ends()).anyMatch(end -> !end.tookEffect());
    }
  }

  @Test
  void aBusyScriptIsKilledAndItsThresholdPutBack() {
    try (Rig rig =
        Rig.onRedis("{kind: slow-command, command: script, for: 2m, busy-after: 20ms}")) {
      rig.start();
      Rig.await("BUSY", () -> rig.ask("GET", "k").startsWith("BUSY"));

      assertThat(rig.stop()).contains("SCRIPT KILL ended it");
      assertThat(rig.setting("busy-reply-threshold")).isEqualTo("5000");
    }
  }

  @Test
  void debugSleepHoldsTheServer() {
    try (Rig rig = Rig.onRedis("{kind: slow-command, command: sleep, for: 200ms}")) {
      rig.start().finish();

      String micros = rig.info().text("cmdstat_debug").replaceAll(".*,usec=(\\d+),.*", "$1");
      assertThat(Long.parseLong(micros)).isGreaterThanOrEqualTo(200_000);
    }
  }

  @Test
  void aCommandThatTheServerDeniesIsFoundBeforeTheRun() {
    String target = Rig.process(redis, "enable-debug-command: no");

    assertThatThrownBy(() -> new Rig(target, "{kind: slow-command, command: sleep}"))
        .isInstanceOf(RunException.class)
        .hasMessageContainingAll("'slow-command' cannot be prepared", "DEBUG");
  }

  @Test
  void aPauseOfWritesLetsReadsThroughAndEndsWithTheRun() {
    try (Rig rig = Rig.onRedis("{kind: client-pause, mode: write, for: 5m}");
        Session writer = rig.client()) {
      rig.start();
      Rig.await("the probe to be held", () -> rig.info().number("blocked_clients") == 1);
      writer.send(new RespWriter().command("SET", "k", "v"));
      Rig.await("the write to be held", () -> rig.info().number("blocked_clients") == 2);
      assertThat(rig.ask("EXISTS", "k")).isEqualTo("0");

      rig.stop();

      assertThat(writer.receive().text()).isEqualTo("OK");
    }
  }

  @Test
  void aPauseOfAllHoldsReadsToo() {
    try (Rig rig = Rig.onRedis("{kind: client-pause, for: 600ms}");
        Session reader = rig.client()) {
      long longestNanos = 0;
      rig.start();
      while (rig.ends().isEmpty()) {
        long sentNanos = System.nanoTime();
        reader.call("GET", "k");
        longestNanos = Math.max(longestNanos, System.nanoTime() - sentNanos);
      }

      assertThat(rig.finish()).contains("then it was answered");
      assertThat(longestNanos).isGreaterThan(200_000_000);
    }
  }

  @Test
  void scriptFlushForgetsScripts() {
    try (Rig rig = Rig.onRedis("script-flush")) {
      String digest = rig.ask("SCRIPT", "LOAD", "return 1");

      rig.start().finish();

      assertThat(rig.ask("EVALSHA", digest, 0)).startsWith("NOSCRIPT");
      assertThat(rig.ask("EVAL", "return 1", 0)).isEqualTo("1");
    }
  }

  @Test
  void aSnapshotAndARewriteAtOnceBothHappen() {
    try (Rig rig = new Rig(Rig.process(redis, "appendonly: yes"), "bgsave, rewrite-aof, bgsave")) {
      assertThat(rig.start().finish()).contains("with status ok", "its fork took");

      assertThat(rig.info().fields())
          .containsEntry("rdb_saves", "2")
          .containsEntry("aof_rewrites", "1")
          .containsEntry("rdb_bgsave_in_progress", "0");
    }
  }

  @Test
  void memoryPressureRefusesWritesUntilTheLastOfTwoIsOver() {
    String faults =
        "{kind: memory-pressure, limit: 50%, for: 200ms}, {kind: memory-pressure, at: 50ms, limit: 40%, for: 5m}";
    try (Rig rig = Rig.onRedis(faults)) {
      rig.start();
      Rig.await("one to end", () -> rig.ends().size() == 1 && rig.facts.size() == 3);
      Rig.await("OOM", () -> rig.ask("SET", "k", "v").startsWith("OOM"));

      rig.stop();

      assertThat(rig.setting("maxmemory")).isEqualTo("0");
      assertThat(rig.ask("SET", "k", "v")).isEqualTo("OK");
      assertThat(rig.run.mayHaveEvicted()).isFalse();
    }
  }

  @Test
  void memoryPressureEvictsUnderAPolicyAndSaysSo() {
    try (Rig rig = Rig.onRedis("{kind: memory-pressure, policy: allkeys-lru, for: 5m}")) {
      rig.ask("DEBUG", "POPULATE", 20_000, "k", 500);
      rig.start();
      Rig.await("evictions", () -> Long.parseLong(rig.ask("DBSIZE")) < 19_000);

      assertThat(rig.stop()).contains("keys were evicted");
      assertThat(rig.setting("maxmemory-policy")).isEqualTo("noeviction");
      assertThat(rig.run.mayHaveEvicted()).isTrue();
    }
  }

  @Test
  void anExpiryStormRemovesItsKeysAndNoOthers() {
    try (Rig rig = Rig.onRedis("{kind: expiry-storm, size: 5000}")) {
      rig.ask("SET", "mine", 1);
      assertThat(rig.ask("DBSIZE")).isEqualTo("5001");

      rig.start().finish();

      Rig.await("the rest to expire", () -> rig.ask("DBSIZE").equals("1"));
      assertThat(rig.info().number("expired_keys")).isBetween(4_500L, 5_000L);
    }
  }

  @Test
  void aConnectionStormFillsTheServerAndLeaves() {
    String target = Rig.process(redis, "maxclients: 100, requirepass: sesame");
    try (Rig rig = new Rig(target, "{kind: connection-storm, connections: 150, for: 5m}");
        Session early = rig.client()) {
      rig.start();
      Rig.await("rejections", () -> Info.of(early, "stats").number("rejected_connections") >= 51);

      assertThat(rig.stop()).contains("were served", "lists none of them");
      Rig.await(
          "them to be gone", () -> Info.of(early, "clients").number("connected_clients") == 1);
    }
  }

  @Test
  void aSlowReaderPilesUpRepliesInTheServer() {
    try (Rig rig = Rig.onRedis("{kind: slow-reader, connections: 2, for: 5m}")) {
      rig.start();
      Rig.await("memory to grow", () -> rig.info().number("used_memory") > 30 << 20);

      assertThat(rig.stop()).contains("the server held up to");
      Rig.await("memory to shrink", () -> rig.info().number("used_memory") < 10 << 20);
    }
  }

  @Test
  void aSlowReaderThatNeverGotInOrCannotBeSeenProvesNothing() {
    try (Rig rig = Rig.onRedis("{kind: slow-reader, for: 100ms}");
        Session admin = rig.direct()) {
      rig.onBegin = () -> admin.call("CONFIG", "SET", "maxclients", 1);

      rig.start().run.awaitEnd();

      assertThat(rig.ends()).singleElement().matches(end -> !end.tookEffect());
    }
    String nameless = Rig.process(redis, "user: 'default on nopass ~* +@all -client|setname'");
    assertThatThrownBy(() -> new Rig(nameless, "slow-reader").close())
        .hasMessageContaining("'slow-reader' cannot be prepared");
  }

  @Test
  void aSlowReaderThatTheServerDropsHadAnEffect() {
    String target = Rig.process(redis, "client-output-buffer-limit: normal 1mb 0 0");
    try (Rig rig = new Rig(target, "{kind: slow-reader, for: 5m}")) {
      rig.start();
      Rig.await(
          "the client to be dropped",
          () -> {
            Info info = rig.info();
            return info.text("cmdstat_get").matches("calls=\\d{3}.*")
                && info.number("connected_clients") <= 2;
          });

      assertThat(rig.stop()).contains("dropped 1");
    }
  }
}
