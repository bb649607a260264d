package io.redquake.server.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import io.redquake.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Redis's own tools and memtier_benchmark work against the server as they are. */
class CommandLineToolsTest {
  private final EmbeddedServer server = EmbeddedServer.start();
  private final TestClient client = new TestClient(server.port());

  @TempDir Path folder;

  @AfterEach
  void stop() {
    client.close();
    server.close();
  }

  @Test
  void pipeLoadsCommands() throws Exception {
    RespWriter commands = new RespWriter();
    IntStream.range(0, 20_000).forEach(i -> commands.command("SET", "key" + i, i));
    Files.write(folder.resolve("input"), commands.toByteArray());
    assertThat(cli("--pipe")).contains("errors: 0, replies: 20000");
    assertThat(client.run("DBSIZE")).isEqualTo(20_000L);
  }

  @Test
  void bigkeysAndMemkeysFindTheLargestOfEachType() throws Exception {
    Stream.of(
            "MSET short a long " + "x".repeat(500),
            "HSET hash a 1 b 2",
            "RPUSH list a b c",
            "SADD set a b c d",
            "ZADD zset 1 a")
        .forEach(client::run);
    assertThat(cli("--bigkeys"))
        .contains("Sampled 6 keys")
        .containsPattern("string found \\S*long\\S* has 500 bytes")
        .containsPattern("hash found \\S*hash\\S* has 2 fields")
        .containsPattern("list found \\S*list\\S* has 3 items")
        .containsPattern(" set found \\S*set\\S* has 4 members")
        .containsPattern("zset found \\S*zset\\S* has 1 members");
    assertThat(cli("--memkeys")).containsPattern("string found \\S*long\\S* has [56]\\d\\d bytes");
  }

  @Test
  void scanListsTheMatchingKeys() throws Exception {
    IntStream.range(0, 300).forEach(i -> client.run("MSET user:" + i + " x other:" + i + " x"));
    assertThat(cli("--scan", "--pattern", "user:*").lines().distinct())
        .hasSize(300)
        .allMatch(key -> key.startsWith("user:"));
  }

  @Test
  void evalRunsAScriptFile() throws Exception {
    Files.writeString(folder.resolve("add.lua"), "return redis.call('INCRBY', KEYS[1], ARGV[1])");
    assertThat(cli("--eval", "add.lua", "counter", ",", "42")).isEqualTo("42\n");
  }

  /** It stops at the first error reply, and its last default test is of streams. */
  @Test
  void redisBenchmarkRunsItsDefaultTestsUpToStreams() throws Exception {
    String tests =
        "ping,set,get,incr,lpush,rpush,lpop,rpop,sadd,hset,spop,zadd,zpopmin,lrange,mset";
    String output = run(Programs.redis72("redis-benchmark"), "-n", "500", "--csv", "-t", tests);
    assertThat(output).doesNotContainIgnoringCase("error").doesNotContain("WARNING");
    assertThat(output.lines().skip(1)).hasSize(20);
    assertThat(client.info("total_error_replies")).isEqualTo("0");
    assertThat(client.run("GET counter:__rand_int__")).isEqualTo("500");
  }

  /** No package has memtier_benchmark, so this test alone may be skipped in CI. */
  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void memtierRunsItsDefaultMix(String protocol) throws Exception {
    Optional<Path> memtier = Programs.find("memtier_benchmark");
    assumeTrue(memtier.isPresent(), "memtier_benchmark is not on PATH");
    assertThat(run(memtier.orElseThrow(), "-t", "1", "-c", "4", "-n", "1100", "-P", protocol))
        .contains("Totals");
    assertThat(client.info("cmdstat_set")).startsWith("calls=400,");
    assertThat(client.info("cmdstat_get")).startsWith("calls=4000,");
    assertThat(client.info("total_error_replies")).isEqualTo("0");
  }

  private String cli(String... arguments) throws Exception {
    return run(Programs.redis72("redis-cli"), arguments);
  }

  private String run(Path program, String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(program.toString(), "-p", "" + server.port()));
    command.addAll(List.of(arguments));
    Path output = folder.resolve("output");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    if (Files.exists(folder.resolve("input"))) {
      builder.redirectInput(folder.resolve("input").toFile());
    }
    Process process = builder.start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(output)).isZero();
      return Files.readString(output);
    } finally {
      process.destroyForcibly();
    }
  }
}
