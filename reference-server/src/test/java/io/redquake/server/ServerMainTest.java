package io.redquake.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.base.Slice;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server as users start it: a process with the flags of {@code jvm.options}. */
class ServerMainTest {
  private final int port = RealServer.freePort();
  @TempDir Path folder;
  private Process process;
  private boolean withFlags = true;

  @AfterEach
  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Test
  void aFullHeapRefusesWritersAndKeepsServing() throws IOException {
    try (TestClient client = start("-Xmx96m");
        TestClient deaf = new TestClient(port)) {
      assertThat(client.run("SETRANGE huge 400000000 x").toString()).startsWith("-OOM");
      String endless = "for i = 1, 1e9 do redis.call('SET', 'script' .. i, ARGV[1]) end";
      assertThat(client.call("EVAL", endless, 0, new byte[1_000]).toString()).startsWith("-OOM");
      assertThat(client.run("SET k v").toString()).startsWith("-OOM");
      deaf.sendRaw("KEYS *\r\n".repeat(500));
      WithServer.eventually(() -> client.info("evicted_clients").equals("1"));
      assertThat(client.run("STRLEN script1")).isEqualTo(1_000L);
      assertThat(client.run("FLUSHALL")).isEqualTo("OK");
      assertThat(client.run("SET k v")).isEqualTo("OK");
    }
  }

  @Test
  void valuesThatTakeWholeRegionsLeaveTheHeapItsRoom() throws IOException {
    try (TestClient client = start("-Xmx96m")) {
      // Each takes two regions of 1 MB, and data may fill 40 MB.
      byte[] value = new byte[1 << 20];
      for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 20; i++) {
          assertThat(client.call("SET", i, value)).isEqualTo("OK");
        }
        assertThat(client.run("SET k v").toString()).startsWith("-OOM");
        assertThat(client.run("DEL 0")).isEqualTo(1L);
        assertThat(client.run("SET k v")).isEqualTo("OK");
        client.run("FLUSHALL");
      }
    }
  }

  @Test
  void usedMemoryIsWithinAQuarterOfTheHeapUsed() throws IOException {
    try (TestClient client = start("-Xmx512m")) {
      client.run("DEBUG POPULATE 500000 key 32");
      client.run("MEMORY PURGE");
      double heap = Double.parseDouble(client.info("jvm_heap_used"));
      assertThat(Double.parseDouble(client.info("used_memory")) / heap).isBetween(0.75, 1.25);
    }
  }

  @Test
  void oldGarbageIsCollectedLongBeforeTheHeapIsFull() throws IOException {
    try (TestClient client = start("-Xmx4g")) {
      client.run("DEBUG POPULATE 8000 key 30000");
      assertThat(Long.parseLong(client.info("jvm_heap_used"))).isGreaterThan(200L << 20);
      client.run("FLUSHALL");
      WithServer.eventually(() -> {
        // Regions with anything live in them are freed only along with young ones.
        client.run("DEBUG POPULATE 100 key 30000");
        client.run("FLUSHALL");
        return Long.parseLong(client.info("jvm_heap_used")) < 100 << 20;
      });
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void largeValuesComeBackWholeAndInOrder(boolean withFlags) throws IOException {
    // Without its flags the server has nothing but NIO, as on other systems.
    this.withFlags = withFlags;
    try (TestClient client = start("-Xmx512m")) {
      Random random = new Random(1);
      RespWriter pipeline = new RespWriter();
      List<Object> expected = new ArrayList<>();
      for (int size : new int[] {40_000, 65_536, 200_000, 1 << 20, 3, 9_000_000, 1_200_000}) {
        byte[] value = new byte[size];
        random.nextBytes(value);
        assertThat(client.call("SET", "alone", value)).isEqualTo("OK");
        assertThat(client.run("GET alone").equals(Slice.of(value).toString())).isTrue();
        pipeline.command("SET", "k", value).command("GET", "k").command("STRLEN", "k");
        expected.addAll(List.of("OK", Slice.of(value).toString(), (long) size));
      }
      client.sendRaw(pipeline.toByteArray());
      expected.forEach(reply -> assertThat(reply.equals(client.read())).isTrue());
    }
  }

  @Test
  void sigtermSavesAndExitsWithZero() throws IOException {
    try (TestClient client = start("-Xmx96m")) {
      client.run("SET k v");
      assertThat(folder.resolve("pid")).hasContent("" + process.pid());
      process.destroy();
      assertThat(process.onExit().join().exitValue()).isZero();
      assertThat(folder.resolve("dump.rdb")).exists();
      assertThat(folder.resolve("pid")).doesNotExist();
    }
  }

  @Test
  void aPortInUseIsOneLineAndStatusOne() throws IOException {
    try (EmbeddedServer taken = EmbeddedServer.start()) {
      launch("-Xmx96m", taken.port());
      assertThat(process.onExit().join().exitValue()).isOne();
      assertThat(Files.readAllLines(folder.resolve("log")))
          .filteredOn(line -> !line.contains("[warning]"))
          .singleElement()
          .asString()
          .startsWith("Could not listen on 127.0.0.1:" + taken.port());
    }
  }

  private TestClient start(String heap) throws IOException {
    launch(heap, port);
    while (true) {
      try {
        return new TestClient(port);
      } catch (UncheckedIOException notYet) {
        assertThat(process.isAlive()).as(Files.readString(folder.resolve("log"))).isTrue();
        LockSupport.parkNanos(20_000_000);
      }
    }
  }

  private void launch(String heap, int listenOn) throws IOException {
    Files.writeString(folder.resolve("redis.conf"), "pidfile pid\nenable-debug-command local\n");
    Path options =
        Programs.projectRoot()
            .resolve("reference-server/src/main/resources/io/redquake/server/jvm.options");
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/java");
    if (withFlags) {
      command.add("@" + options.toAbsolutePath());
    }
    command.add(heap);
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), ServerMain.class.getName()));
    command.addAll(List.of("redis.conf", "--port", "" + listenOn));
    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
  }
}
