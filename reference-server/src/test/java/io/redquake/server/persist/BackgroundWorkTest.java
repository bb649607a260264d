package io.redquake.server.persist;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Saves and rewrites while commands go on. */
class BackgroundWorkTest {
  /** Sent in one piece behind the command that starts the job, so before any key is copied. */
  private static final String CHANGES =
      """
      APPEND string:3 more
      SETBIT string:15 9 1
      DEL string:4
      SET fresh 1
      RENAME list:12 renamed
      PERSIST hash:12
      EXPIRE set:12 1000
      LTRIM list:3000 700 900
      LSET list:3000 5 changed
      HSET hash:3000 f7 changed
      HDEL hash:3000 f8
      SPOP set:3000 2000
      ZINCRBY zset:3000 5 m9
      ZREMRANGEBYRANK zset:3000 100 2000
      MOVE zset:12 7
      FUNCTION DELETE kept
      SWAPDB 0 7
      FLUSHDB
      """;

  @TempDir Path folder;

  @Test
  void aBackgroundSaveIsOfOneMoment() {
    Map<String, Object> before;
    try (EmbeddedServer server = Data.serve(folder, "");
        TestClient client = new TestClient(server.port())) {
      Data.fill(client);
      before = Data.read(server.port());
      changeDuring(client, "BGSAVE");
      Data.await(client, "rdb_saves", 1);
      assertThat(Data.read(server.port())).isNotEqualTo(before);
      assertThat(client.info("rdb_changes_since_last_save")).isNotEqualTo("0");
    }
    try (EmbeddedServer server = Data.serve(folder, "")) {
      assertThat(Data.read(server.port())).isEqualTo(before);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "BGREWRITEAOF",
        "MULTI\nRPUSH twice 1\nBGREWRITEAOF\nRPUSH twice 2\nEXEC",
        "CONFIG SET appendonly no\nRPUSH unlogged 1\nCONFIG SET appendonly yes",
        "CONFIG SET appendonly no\nBGREWRITEAOF\nRPUSH unlogged 1\nCONFIG SET appendonly yes",
        "BGSAVE\nCONFIG SET appendonly no\nMULTI\nINCR n\nCONFIG SET appendonly yes\nINCR n\nEXEC"
      })
  void aRewriteLosesAndRepeatsNothing(String start) {
    Map<String, Object> after;
    try (EmbeddedServer server = Data.serve(folder, "--appendonly yes");
        TestClient client = new TestClient(server.port())) {
      Data.fill(client);
      changeDuring(client, start);
      Data.await(client, "aof_rewrites", 2);
      after = Data.read(server.port());
    }
    assertThat(folder.resolve("appendonlydir").toFile().list()).hasSize(3);
    try (EmbeddedServer server = Data.serve(folder, "--appendonly yes")) {
      assertThat(Data.read(server.port())).isEqualTo(after);
    }
  }

  @Test
  void savePointsAndGrowthStartJobsByThemselves() {
    String options = "--save 1 2 --appendonly yes --auto-aof-rewrite-min-size 10kb";
    try (EmbeddedServer server = Data.serve(folder, options);
        TestClient client = new TestClient(server.port())) {
      client.call("SET", "a", "x".repeat(20_000));
      client.run("SET a small");
      Data.await(client, "rdb_saves", 1);
      Data.await(client, "aof_rewrites", 2);
      assertThat(Long.parseLong(client.info("aof_current_size"))).isLessThan(1_000);
    }
  }

  @Test
  void stoppingSavesAndFlushAllEmptiesTheDump() {
    try (EmbeddedServer server = Data.serve(folder, "--save 3600 1");
        TestClient client = new TestClient(server.port())) {
      client.run("SET a 1");
    }
    try (EmbeddedServer server = Data.serve(folder, "--save 3600 1");
        TestClient client = new TestClient(server.port())) {
      assertThat(client.run("GET a")).isEqualTo("1");
      client.run("FLUSHALL");
      assertThat(client.run("DEBUG RELOAD NOSAVE")).isEqualTo("OK");
      assertThat(client.run("DBSIZE")).isEqualTo(0L);
    }
  }

  @Test
  void reloadingKeepsEverythingAndLogsNothing() {
    try (EmbeddedServer server = Data.serve(folder, "--appendonly yes");
        TestClient client = new TestClient(server.port())) {
      Data.fill(client);
      Map<String, Object> before = Data.read(server.port());
      for (String reload : List.of("RELOAD", "LOADAOF", "LOADAOF")) {
        assertThat(client.call("DEBUG", reload)).isEqualTo("OK");
        assertThat(Data.read(server.port())).isEqualTo(before);
      }
      assertThat(client.run("FCALL answer 0")).isEqualTo(42L);

      client.run("FUNCTION FLUSH");
      assertThat(client.run("DEBUG RELOAD NOFLUSH")).asString().contains("A key is there twice");
      assertThat(client.run("DEBUG RELOAD NOFLUSH MERGE")).isEqualTo("OK");
    }
  }

  @Test
  void aFailingSaveRefusesWritesUntilOneSucceeds() throws IOException {
    try (EmbeddedServer server = Data.serve(folder, "--save 3600 1");
        TestClient client = new TestClient(server.port())) {
      Path obstacle = Files.createDirectories(folder.resolve("dump.rdb/in-the-way"));
      client.run("BGSAVE");
      Data.await(client, "rdb_last_bgsave_status", "err");
      assertThat(client.run("SET a 1")).asString().startsWith("-MISCONF");
      assertThat(client.run("EVAL redis.call('del','a') 0")).asString().startsWith("-MISCONF");
      assertThat(client.run("SHUTDOWN")).asString().startsWith("-ERR");

      Files.delete(obstacle);
      Files.delete(obstacle.getParent());
      assertThat(client.run("SAVE")).isEqualTo("OK");
      assertThat(client.run("SET a 1")).isEqualTo("OK");
    }
  }

  private static void changeDuring(TestClient client, String start) {
    String lines = start + "\n" + CHANGES;
    client.sendRaw(lines);
    lines.lines().forEach(line -> assertThat("" + client.read()).as(line).doesNotStartWith("-"));
  }
}
