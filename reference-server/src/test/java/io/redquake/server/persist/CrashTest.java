package io.redquake.server.persist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import io.redquake.server.WithServer;
import io.redquake.testing.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Kills, power cuts and a full disk. */
class CrashTest {
  private static final int KILLS = Integer.getInteger("redquake.kills", 5);
  private static final long SEED = Long.getLong("redquake.seed", 1);
  private static final String[] ALWAYS = {"--appendonly", "yes", "--appendfsync", "always"};
  private static final int WRITERS = 3;

  /** What INFO shows just before a kill, in turn. The last is always so. */
  private static final List<String> AWAITED_STATES =
      List.of("rdb_bgsave_in_progress", "aof_rewrite_in_progress", "aof_enabled");

  private static final String SCRIPT =
      "redis.call('rpush', KEYS[1], ARGV[1]) return redis.call('incr', KEYS[2])";

  @TempDir Path folder;

  /**
   * Each writer appends 1, 2, 3 and so on to a list, and counts them in another key in the same
   * transaction or script. Meanwhile saves and rewrites follow each other.
   */
  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void killsLoseNoAcknowledgedWriteAndLeaveNoHalfTransaction() throws Exception {
    Random random = new Random(SEED);
    AtomicLongArray acknowledged = new AtomicLongArray(WRITERS);
    int duringSaves = 0;
    int duringRewrites = 0;
    for (int kill = 0; kill <= KILLS; kill++) {
      List<CompletableFuture<Void>> clients = new ArrayList<>();
      try (ServerProcess server = new ServerProcess(folder, ALWAYS);
          TestClient control = server.connect()) {
        for (int writer = 0; writer < WRITERS; writer++) {
          long done = verify(control, writer);
          long acked = acknowledged.getAndSet(writer, done);
          assertThat(done).as("writer %d after kill %d", writer, kill).isBetween(acked, acked + 1);
        }
        if (kill == KILLS) {
          break;
        }
        // Also loads Lua, so that the kill does not always land in that.
        control.call("EVAL", "for i = 1, 100 do redis.call('set', 'ballast' .. i, i) end", 0);
        control.run("CONFIG SET rdb-key-save-delay " + random.nextInt(3) * 200);
        for (int writer = 0; writer < WRITERS; writer++) {
          int own = writer;
          write(control, own, acknowledged);
          clients.add(untilKilled(server, client -> write(client, own, acknowledged)));
        }
        Random jobs = new Random(random.nextLong());
        clients.add(untilKilled(server, client -> startJob(client, jobs)));
        Thread.sleep(20 + random.nextInt(300));
        String state = AWAITED_STATES.get(kill % AWAITED_STATES.size());
        WithServer.eventually(() -> control.info(state).equals("1"));
        Thread.sleep(random.nextInt(10));
      }
      clients.forEach(CompletableFuture::join);
      duringSaves += hasNewDraft(folder) ? 1 : 0;
      duringRewrites += hasNewDraft(folder.resolve("appendonlydir")) ? 1 : 0;
      verifyDump();
    }
    long total = acknowledged.get(0) + acknowledged.get(1) + acknowledged.get(2);
    assertThat(total).isPositive();
    System.out.printf(
        "%d kills, %d during a save, %d during a rewrite; %d transactions, none lost%n",
        KILLS, duringSaves, duringRewrites, total);
  }

  private static void write(TestClient client, int writer, AtomicLongArray acknowledged) {
    long next = acknowledged.get(writer) + 1;
    if (writer == 0) {
      assertThat(client.call("EVAL", SCRIPT, 2, "list0", "count0", next)).isEqualTo(next);
    } else {
      client.sendRaw(
          "MULTI\nRPUSH list%d %d\nINCR count%d\nEXEC\n".formatted(writer, next, writer));
      assertThat(Stream.generate(client::read).limit(4).toList().getLast())
          .isEqualTo(List.of(next, next));
    }
    acknowledged.set(writer, next);
  }

  private static void startJob(TestClient client, Random random) {
    client.run(random.nextBoolean() ? "BGSAVE" : "BGREWRITEAOF");
    Data.await(client, "rdb_bgsave_in_progress", 0);
    Data.await(client, "aof_rewrite_in_progress", 0);
  }

  /** Returns how many of the writer's transactions are there, each whole and once. */
  private static long verify(TestClient client, int writer) {
    List<?> list = (List<?>) client.call("LRANGE", "list" + writer, 0, -1);
    for (int i = 0; i < list.size(); i++) {
      assertThat(list.get(i)).isEqualTo("" + (i + 1));
    }
    assertThat(client.call("GET", "count" + writer))
        .isEqualTo(list.isEmpty() ? null : "" + list.size());
    return list.size();
  }

  private void verifyDump() {
    try (EmbeddedServer server = Data.serve(folder, "");
        TestClient client = new TestClient(server.port())) {
      for (int writer = 0; writer < WRITERS; writer++) {
        verify(client, writer);
      }
    }
  }

  /** Whether the kill came while a file was being written. It stays there for the next start. */
  private static boolean hasNewDraft(Path directory) throws IOException {
    FileTime counted = FileTime.fromMillis(0);
    boolean found = false;
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.toList()) {
        if (file.getFileName().toString().startsWith("temp-")) {
          found |= !Files.getLastModifiedTime(file).equals(counted);
          Files.setLastModifiedTime(file, counted);
        }
      }
    }
    return found;
  }

  private static CompletableFuture<Void> untilKilled(
      ServerProcess server, Consumer<TestClient> step) {
    TestClient client = server.connect();
    return CompletableFuture.runAsync(
        () -> {
          try (client) {
            while (true) {
              step.accept(client);
            }
          } catch (UncheckedIOException killed) {
            // The end of every client.
          }
        },
        task -> Thread.ofPlatform().start(task));
  }

  @ParameterizedTest
  @CsvSource({"always, 2", "no, 1"})
  void aPowerCutTakesWhatWasNotSynced(String policy, String survivor) {
    String options = "--appendonly yes --appendfsync " + policy;
    for (String value : List.of("1", "2")) {
      try (EmbeddedServer server = Data.serve(folder, options);
          TestClient client = new TestClient(server.port())) {
        assertThat(client.run("SET a " + value)).isEqualTo("OK");
        if (value.equals("2")) {
          assertThatThrownBy(() -> client.run("DEBUG POWER-LOSS"))
              .isInstanceOf(UncheckedIOException.class);
        }
      }
    }
    assertThat(valueAfterRestart("a")).isEqualTo(survivor);
  }

  @ParameterizedTest
  @CsvSource({"appendfsync always, appendonly yes", "appendonly yes, appendfsync always"})
  void alwaysHoldsFromTheMomentThatItIsTurnedOn(String first, String second) {
    try (EmbeddedServer server = Data.serve(folder, "--rdb-key-save-delay 500000");
        TestClient client = new TestClient(server.port())) {
      for (String command : List.of("SET a 1", "CONFIG SET " + first, "CONFIG SET " + second)) {
        assertThat(client.run(command)).isEqualTo("OK");
      }
      assertThat(client.run("INCR a")).isEqualTo(2L);
      assertThat(client.run("DEBUG POWER-LOSS REPORT")).isEqualTo(List.of(0L, 0L));
    }
    assertThat(valueAfterRestart("a")).isEqualTo("2");
  }

  @Test
  void aLogThatCannotStartRefusesWritesUntilItCan() throws IOException {
    Path obstacle = Files.createFile(folder.resolve("appendonlydir"));
    try (EmbeddedServer server = Data.serve(folder, "");
        TestClient client = new TestClient(server.port())) {
      client.run("CONFIG SET appendonly yes");
      assertThat(client.run("SET a 1")).asString().startsWith("-MISCONF Errors writing");
      Files.delete(obstacle);
      Data.await(client, "aof_last_write_status", "ok");
      assertThat(client.run("SET a 2")).isEqualTo("OK");
    }
    assertThat(valueAfterRestart("a")).isEqualTo("2");
  }

  @Test
  void neitherAScriptNorAStalledReplicaEndsTheServerByFillingItsHeap() throws IOException {
    try (ServerProcess server = new ServerProcess(folder, "--appendonly", "yes");
        TestClient client = server.connect();
        TestClient replica = server.connect()) {
      String endless = "while true do redis.call('set', 'a', ARGV[1]) end";
      assertThat(client.call("EVAL", endless, 0, new byte[9_000])).asString().startsWith("-OOM");
      client.run("CONFIG SET appendonly no rdb-key-save-delay 100000000");
      replica.send("SYNC");
      Data.await(client, "sync_full", 1);
      while (client.info("connected_slaves").equals("1")) {
        assertThat(client.call("SET", "a", new byte[1 << 20])).isEqualTo("OK");
      }
      assertThat(client.run("SET a 1")).isEqualTo("OK");
    }
  }

  @Test
  void everySecondSyncsByItself() {
    try (EmbeddedServer server = Data.serve(folder, "--appendonly yes");
        TestClient client = new TestClient(server.port())) {
      client.run("SET a 1");
      Data.await(client, "aof_unsynced_bytes", 0);
      assertThat(client.run("DEBUG POWER-LOSS REPORT")).isEqualTo(List.of(0L, 0L));
    }
    assertThat(valueAfterRestart("a")).isEqualTo("1");
  }

  @Test
  void aScriptThatShutdownCutsShortLeavesNothing() {
    try (EmbeddedServer server = Data.serve(folder, "--appendonly yes");
        TestClient client = new TestClient(server.port());
        TestClient blocked = new TestClient(server.port())) {
      client.run("SET a before");
      blocked.send("BLPOP", "jobs", 0);
      Data.await(client, "blocked_clients", 1);
      cutShort(server, "redis.call('set', 'a', 'half') redis.call('rpush', 'jobs', 'half')");
      assertThatThrownBy(blocked::read).isInstanceOf(UncheckedIOException.class);
    }
    assertThat(valueAfterRestart("a")).isEqualTo("before");
  }

  @Test
  void aFlushInAScriptThatIsCutShortLeavesTheDumpAlone() {
    try (EmbeddedServer server = Data.serve(folder, "--save 3600 1");
        TestClient client = new TestClient(server.port())) {
      client.run("SET a before");
      client.run("SAVE");
      cutShort(server, "redis.call('flushall') redis.call('set', 'a', 'half')");
    }
    assertThat(valueAfterRestart("a")).isEqualTo("before");
  }

  /** Runs a script that writes and then never ends, and stops the server in the middle of it. */
  private static void cutShort(EmbeddedServer server, String writes) {
    try (TestClient runner = new TestClient(server.port());
        TestClient client = new TestClient(server.port())) {
      runner.run("CONFIG SET lua-time-limit 10");
      runner.send("EVAL", writes + " while true do end", 0);
      WithServer.eventually(() -> !client.run("PING").equals("PONG"));
      assertThat(client.run("SCRIPT KILL")).asString().startsWith("-UNKILLABLE");
      client.send("SHUTDOWN", "NOSAVE");
      assertThatThrownBy(runner::read).isInstanceOf(UncheckedIOException.class);
    }
  }

  /** A limit on the size of files stands in for the disk. */
  @ParameterizedTest
  @CsvSource({"always", "everysec"})
  void aFullDiskAcknowledgesNothingAndRecovers(String policy) throws Exception {
    Path prlimit = Programs.onPath("prlimit");
    try (ServerProcess server =
            new ServerProcess(folder, "--appendonly", "yes", "--appendfsync", policy);
        TestClient writer = server.connect();
        TestClient other = server.connect()) {
      limitFileSize(prlimit, server, "50000");
      assertThat(writer.run("SET a fits")).isEqualTo("OK");
      assertThatThrownBy(() -> writer.call("SET", "b", "x".repeat(60_000)))
          .isInstanceOf(UncheckedIOException.class);
      assertThat(other.run("SET c refused")).asString().startsWith("-MISCONF Errors writing");
      assertThat(other.run("GET a")).isEqualTo("fits");

      limitFileSize(prlimit, server, "unlimited");
      Data.await(other, "aof_last_write_status", "ok");
      assertThat(other.run("SET c accepted")).isEqualTo("OK");
    }
    assertThat(valueAfterRestart("a")).isEqualTo("fits");
    assertThat(valueAfterRestart("c")).isEqualTo("accepted");
  }

  /** Replies also leave in the middle of a turn: ahead of a large value, and in a busy script. */
  @Test
  void aFullDiskHoldsBackRepliesThatLeaveEarly() throws Exception {
    Path prlimit = Programs.onPath("prlimit");
    try (ServerProcess server = new ServerProcess(folder, ALWAYS);
        TestClient reader = server.connect();
        TestClient scripter = server.connect()) {
      assertThat(scripter.call("EVAL", "return 1", 0)).isEqualTo(1L);
      reader.call("SET", "large", new byte[200_000]);
      limitFileSize(prlimit, server, "100000");
      reader.sendRaw("SET a lost\r\nGET large\r\n");
      assertThatThrownBy(reader::read).isInstanceOf(UncheckedIOException.class);

      limitFileSize(prlimit, server, "210000");
      Data.await(scripter, "aof_last_write_status", "ok");
      scripter.run("CONFIG SET busy-reply-threshold 1");
      String slow = "redis.call('set', 'b', ('x'):rep(20000)) for i = 1, 2e7 do end";
      scripter.sendRaw(
          new RespWriter().command("SET", "a", "fits").command("EVAL", slow, 0).toByteArray());
      assertThatThrownBy(scripter::read).isInstanceOf(UncheckedIOException.class);
      try (TestClient other = server.connect()) {
        assertThat(other.run("SET c 1")).asString().startsWith("-MISCONF");
      }
    }
  }

  @Test
  void aDiskTooFullToUnpackLuaFailsTheScriptAlone() throws Exception {
    Path prlimit = Programs.onPath("prlimit");
    try (ServerProcess server = new ServerProcess(folder);
        TestClient client = server.connect()) {
      limitFileSize(prlimit, server, "50000");
      assertThat(client.call("EVAL", "return 1", 0)).asString().contains("Lua cannot be loaded");
      limitFileSize(prlimit, server, "unlimited");
      assertThat(client.call("EVAL", "return 1", 0)).isEqualTo(1L);
    }
  }

  private static void limitFileSize(Path prlimit, ServerProcess server, String bytes)
      throws IOException, InterruptedException {
    ProcessBuilder command =
        new ProcessBuilder("" + prlimit, "--pid", "" + server.pid(), "--fsize=" + bytes + ":");
    assertThat(command.start().waitFor()).isZero();
  }

  private Object valueAfterRestart(String key) {
    try (EmbeddedServer server = Data.serve(folder, "--appendonly yes");
        TestClient client = new TestClient(server.port())) {
      return client.call("GET", key);
    }
  }
}
