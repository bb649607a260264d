package io.redquake.server.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import io.redquake.server.persist.Data;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplicationTest {
  private static final List<String> WRITES =
      List.of(
          "INCR n#",
          "APPEND text# x",
          "SET brief# 1 PX 1",
          "SET lasting# 1 EX 1000",
          "EXPIRE list# 1000",
          "INCRBYFLOAT float# 0.1",
          "RPUSH list# a b",
          "BLMOVE list:3000 list# LEFT LEFT 0.001",
          "SPOP set:3000",
          "ZINCRBY zset:3000 0.3 m1#",
          "HINCRBY hash:3000 counter# 1",
          "DEL n# text#",
          "MULTI\nINCR n#\nSELECT 7\nINCR n#\nSELECT 0\nEXEC",
          "EVAL redis.call('set','random#',math.random(1e9))redis.call('incr','n#') 0");

  private record Node(int port, TestClient client) {
    Object run(String command) {
      return client.run(command);
    }

    void follow(Node primary) {
      assertThat(client.call("REPLICAOF", "127.0.0.1", primary.port)).isEqualTo("OK");
    }

    void awaitLink() {
      Data.await(client, "master_link_status", "up");
    }
  }

  @TempDir Path folder;
  private final Deque<AutoCloseable> started = new ArrayDeque<>();

  @AfterEach
  void stopAll() throws Exception {
    while (!started.isEmpty()) {
      started.pop().close();
    }
  }

  @ParameterizedTest
  @CsvSource({"reference, redis", "redis, reference", "reference, reference"})
  void writesBeforeDuringAndAfterTheSyncLeaveEqualData(String primaryKind, String replicaKind)
      throws IOException {
    Node primary = start(primaryKind, "--requirepass", "secret", "--rdb-key-save-delay", "5000");
    Node replica = start(replicaKind, "--masterauth", "secret");
    primary.run("AUTH secret");
    Data.fill(primary.client);
    replica.run("SET replaced 1");
    Random random = new Random(1);

    replica.follow(primary);
    while (!"up".equals(replica.client.info("master_link_status"))) {
      write(primary, random, 10);
    }
    write(primary, random, 500);
    primary.run("CONFIG SET requirepass ");
    assertEqualData(primary, replica);
    assertThat(replica.run("SET a 1")).asString().startsWith("-READONLY");
    assertThat(replica.run("FCALL_RO answer 0")).asString().startsWith("-READONLY");
    assertThat((List<?>) replica.run("ROLE")).first().isEqualTo("slave");

    // A broken link is made again, and what was missed arrives.
    assertThat(primary.run("CLIENT KILL TYPE replica")).isEqualTo(1L);
    primary.run("CONFIG SET rdb-key-save-delay 0");
    replica.run("CONFIG SET masterauth ");
    write(primary, random, 100);
    assertEqualData(primary, replica);
  }

  @Test
  void waitCountsOnlyReplicasThatHaveTheWrite() throws IOException {
    Node primary = start("reference");
    Node replica = start("redis");
    assertThat(primary.run("WAIT 1 1")).isEqualTo(0L);
    replica.follow(primary);
    replica.awaitLink();
    primary.run("SET a 1");
    assertThat(primary.run("WAIT 1 0")).isEqualTo(1L);
    assertThat(primary.run("WAIT 2 10")).isEqualTo(1L);

    // A paused Redis is still connected, but applies nothing.
    replica.run("CLIENT PAUSE 60000 WRITE");
    primary.run("SET a 2");
    assertThat(primary.run("WAIT 1 50")).isEqualTo(0L);
    replica.run("CLIENT UNPAUSE");
    assertThat(primary.run("WAIT 1 0")).isEqualTo(1L);
  }

  @ParameterizedTest
  @CsvSource({"PFADD visitors a", "SWAPDB 0 9"})
  void aReplicaStopsAtWhatItCannotApplyAndDoesNotAcknowledgeIt(String command) throws IOException {
    Node primary = start("redis");
    Node replica = start("reference", "--databases", "8");
    replica.follow(primary);
    replica.awaitLink();
    primary.run("SET before 1");
    assertThat(primary.run("WAIT 1 0")).isEqualTo(1L);

    List.of("MULTI", command, "EXEC", "SET after 1").forEach(primary::run);
    assertThat(primary.run("WAIT 1 100")).isEqualTo(0L);
    Data.await(replica.client, "master_link_status", "down");
    assertThat(replica.run("KEYS *")).isEqualTo(List.of("before"));

    primary.run("SELECT 9");
    primary.run("FLUSHDB");
    replica.follow(primary);
    replica.awaitLink();
    assertThat(replica.run("GET after")).isEqualTo("1");
  }

  @Test
  void aReplicasMonitorNamesThePrimary() throws IOException {
    Node primary = start("reference");
    Node replica = start("reference");
    replica.follow(primary);
    replica.awaitLink();
    replica.run("MONITOR");
    primary.run("SET a 1");
    assertThat(replica.client.read()).asString().contains("[0 127.0.0.1:" + primary.port + "]");
  }

  @Test
  void aReplicaHidesExpiredKeysUntilItsPrimaryRemovesThem() throws Exception {
    Node primary = start("reference");
    Node replica = start("reference");
    replica.follow(primary);
    replica.awaitLink();
    primary.run("DEBUG SET-ACTIVE-EXPIRE 0");
    primary.run("SET brief 1 PX 1");
    primary.run("WAIT 1 0");
    Thread.sleep(5);

    assertThat(replica.run("GET brief")).isNull();
    assertThat(replica.run("DBSIZE")).isEqualTo(1L);
    primary.run("GET brief");
    primary.run("WAIT 1 0");
    assertThat(replica.run("DBSIZE")).isEqualTo(0L);
  }

  @Test
  void changesAndMessagesPassDownAChainAndIntoTheReplicasLog() throws IOException {
    Node primary = start("reference");
    Node middle =
        start("reference", "--appendonly", "yes", "--replicaof", "127.0.0.1", "" + primary.port);
    Node last = start("redis");
    Data.fill(primary.client);
    middle.awaitLink();
    last.follow(middle);
    last.awaitLink();
    write(primary, new Random(2), 200);
    assertEqualData(primary, middle);
    try (TestClient subscriber = new TestClient(last.port)) {
      subscriber.run("SUBSCRIBE news");
      primary.run("PUBLISH news hello");
      assertThat(subscriber.read()).isEqualTo(List.of("message", "news", "hello"));
    }
    Map<String, Object> data = Data.read(primary.port);
    assertThat(Data.read(last.port)).isEqualTo(data);

    middle.run("REPLICAOF NO ONE");
    assertThat(middle.run("DEBUG LOADAOF")).isEqualTo("OK");
    assertThat(Data.read(middle.port)).isEqualTo(data);
    assertThat(middle.run("SET promoted 1")).isEqualTo("OK");
    assertThat(middle.run("WAIT 1 0")).isEqualTo(1L);
  }

  @Test
  void settingsRefuseWritesWithoutReplicasAndReadsWithoutAPrimary() throws IOException {
    Node primary = start("reference", "--min-replicas-to-write", "1", "--requirepass", "secret");
    Node replica = start("reference", "--replica-serve-stale-data", "no", "--masterauth", "wrong");
    primary.run("AUTH secret");
    replica.follow(primary);
    assertThat(primary.run("SET a 1")).asString().startsWith("-NOREPLICAS");
    assertThat(replica.run("GET a")).asString().startsWith("-MASTERDOWN");

    replica.run("CONFIG SET masterauth secret");
    assertThat(primary.run("WAIT 1 0")).isEqualTo(1L);
    Data.await(primary.client, "min_slaves_good_slaves", 1);
    replica.awaitLink();
    assertThat(primary.run("SET a 1")).isEqualTo("OK");
    assertThat(primary.run("WAIT 1 0")).isEqualTo(1L);
    assertThat(replica.run("GET a")).isEqualTo("1");
  }

  @Test
  void clientsThatLookForAClusterAreAnsweredAsByRedis() throws IOException {
    Node reference = start("reference");
    Node redis = start("redis");
    for (String command : List.of("CLUSTER SLOTS", "CLUSTER INFO", "READONLY", "ASKING")) {
      assertThat(reference.run(command)).isEqualTo(redis.run(command));
    }
  }

  private static void write(Node primary, Random random, int count) {
    for (int i = 0; i < count; i++) {
      String lines = WRITES.get(random.nextInt(WRITES.size())).replace("#", "" + random.nextInt(5));
      lines
          .lines()
          .forEach(line -> assertThat("" + primary.run(line)).as(line).doesNotMatch("-[A-Z].*"));
    }
  }

  private static void assertEqualData(Node primary, Node replica) {
    primary.run("DEL brief0 brief1 brief2 brief3 brief4");
    assertThat(primary.run("WAIT 1 0")).isEqualTo(1L);
    assertThat(Data.read(replica.port)).hasSizeGreaterThan(40).isEqualTo(Data.read(primary.port));
  }

  private Node start(String kind, String... options) throws IOException {
    Path own = Files.createTempDirectory(folder, kind);
    Stream<String> common =
        Stream.of("--dir", "" + own, "--loglevel", "nothing", "--repl-diskless-sync-delay", "0");
    String[] all = Stream.concat(common, Stream.of(options)).toArray(String[]::new);
    int port;
    if (kind.equals("redis")) {
      RealServer redis = RealServer.start(Programs.redis72("redis-server"), own, all);
      started.push(redis);
      port = redis.port();
    } else {
      EmbeddedServer server = EmbeddedServer.start(all);
      started.push(server);
      port = server.port();
    }
    TestClient client = new TestClient(port);
    started.push(client);
    return new Node(port, client);
  }
}
