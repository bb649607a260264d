package io.redquake.server.persist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files and payloads go from this server to real Redis, and back. */
class FilesAgainstRedisTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "--rdbcompression no --maxmemory-policy allkeys-lfu",
        "--maxmemory-policy allkeys-lru"
      })
  void redisChecksAndLoadsOurDump(String options) throws Exception {
    Map<String, Object> saved;
    try (EmbeddedServer server = Data.serve(folder, options);
        TestClient client = new TestClient(server.port())) {
      Data.fill(client);
      assertThat(client.run("SAVE")).isEqualTo("OK");
      saved = Data.read(server.port());
    }
    assertThat(check("redis-check-rdb", "dump.rdb")).contains("Checksum OK", "RDB looks OK");
    try (RealServer redis = redis72()) {
      assertThat(Data.read(redis.port())).hasSizeGreaterThan(30).isEqualTo(saved);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"yes", "no"})
  void redisChecksAndLoadsOurLog(String baseAsDump) throws Exception {
    Map<String, Object> logged;
    try (EmbeddedServer server =
            Data.serve(folder, "--appendonly yes --aof-use-rdb-preamble " + baseAsDump);
        TestClient client = new TestClient(server.port())) {
      writeBaseAndIncrement(client);
      logged = Data.read(server.port());
    }
    assertThat(check("redis-check-aof", "appendonlydir/appendonly.aof.manifest"))
        .contains("All AOF files and manifest are valid");
    try (RealServer redis = redis72("--appendonly", "yes")) {
      assertThat(Data.read(redis.port())).isEqualTo(logged);
    }
    try (EmbeddedServer again = Data.serve(folder, "--appendonly yes")) {
      assertThat(Data.read(again.port())).isEqualTo(logged);
    }
  }

  @ParameterizedTest
  @CsvSource({"on PATH, yes", "on PATH, no", "7.2, yes", "7.2, no"})
  void weLoadTheFilesOfRedis(String release, String baseAsDump) {
    Path program =
        release.equals("7.2") ? Programs.redis72("redis-server") : Programs.onPath("redis-server");
    Map<String, Object> written;
    try (RealServer redis =
            RealServer.start(
                program,
                folder,
                "--appendonly",
                "yes",
                "--aof-timestamp-enabled",
                "yes",
                "--aof-use-rdb-preamble",
                baseAsDump);
        TestClient client = new TestClient(redis.port())) {
      // Elements this long become list nodes of their own.
      client.run("DEBUG QUICKLIST-PACKED-THRESHOLD 60000");
      writeBaseAndIncrement(client);
      client.run("SAVE");
      written = Data.read(redis.port());
      assertThat(encodings(client))
          .contains(
              "int", "embstr", "raw", "quicklist", "listpack", "intset", "hashtable", "skiplist");
    }
    for (String options : List.of("--appendonly no", "--appendonly yes")) {
      try (EmbeddedServer server = Data.serve(folder, options)) {
        assertThat(Data.read(server.port())).as(options).isEqualTo(written);
      }
    }
  }

  @Test
  void payloadsGoBothWays() {
    try (RealServer redis = redis72();
        EmbeddedServer server = EmbeddedServer.start();
        TestClient theirs = new TestClient(redis.port());
        TestClient ours = new TestClient(server.port())) {
      Data.fill(theirs);
      theirs.run("SELECT 7");
      theirs.run("FLUSHDB");
      theirs.run("SELECT 0");
      Map<String, Object> original = Data.read(redis.port());

      move(theirs, ours);
      assertThat(Data.read(server.port())).isEqualTo(original);
      assertThat(encodings(ours)).isEqualTo(encodings(theirs));
      move(ours, theirs);
      assertThat(Data.read(redis.port())).isEqualTo(original);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "no, dump.rdb, Unsupported STREAM value at offset",
    "yes, appendonlydir/appendonly.aof.1.incr.aof, Unknown command \"XADD\" at offset 23"
  })
  void aStreamStopsTheStartAndItsFileStays(String log, String name, String problem)
      throws IOException {
    try (RealServer redis = redis72("--appendonly", "yes");
        TestClient client = new TestClient(redis.port())) {
      client.run("XADD events * a 1");
      client.run("SAVE");
    }
    byte[] before = Files.readAllBytes(folder.resolve(name));
    assertThatThrownBy(() -> Data.serve(folder, "--appendonly " + log))
        .hasMessageContainingAll(name, problem);
    assertThat(folder.resolve(name)).hasBinaryContent(before);
  }

  /** The increment has the commands that must not be logged as they were sent. */
  private static void writeBaseAndIncrement(TestClient client) {
    Data.fill(client);
    client.run("BGREWRITEAOF");
    Data.await(client, "aof_rewrite_in_progress", 0);
    assertThat(client.info("aof_last_bgrewrite_status")).isEqualTo("ok");
    String commands =
        """
        SET relative 1 EX 1000
        SETEX relative2 1000 1
        EXPIRE list:12 1000
        GETEX string:1 PX 1000000
        INCRBYFLOAT float 0.1
        HINCRBYFLOAT hash:1 float 0.1
        SPOP set:3000 5
        SPOP set:1
        BLPOP list:3000 0
        BLMOVE list:3000 moved LEFT RIGHT 0
        BZPOPMIN zset:12 0
        MULTI
        INCR counter
        SELECT 7
        RPUSH elsewhere a
        SELECT 0
        EXEC
        EVAL redis.call('set','random',math.random(1e9))redis.call('incr','counter') 0
        """;
    commands
        .lines()
        .forEach(line -> assertThat("" + client.run(line)).as(line).doesNotStartWith("-"));
    client.call("RESTORE", "restored", 1_000_000, Data.bytes(client.run("DUMP hash:12")));
  }

  private static void move(TestClient from, TestClient to) {
    for (Object name : (List<?>) from.run("KEYS *")) {
      long expiry = Math.max(0, (Long) from.call("PEXPIRETIME", name));
      byte[] payload = Data.bytes(from.call("DUMP", name));
      assertThat(to.call("RESTORE", name, expiry, payload, "ABSTTL", "REPLACE")).isEqualTo("OK");
    }
    byte[] functions = Data.bytes(from.run("FUNCTION DUMP"));
    assertThat(to.call("FUNCTION", "RESTORE", functions, "FLUSH")).isEqualTo("OK");
  }

  private static Set<Object> encodings(TestClient client) {
    Set<Object> found = new HashSet<>();
    ((List<?>) client.run("KEYS *"))
        .forEach(key -> found.add(client.call("OBJECT", "ENCODING", key)));
    return found;
  }

  private RealServer redis72(String... options) {
    return RealServer.start(Programs.redis72("redis-server"), folder, options);
  }

  private String check(String program, String file) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(Programs.redis72(program).toString(), folder.resolve(file).toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
