package io.redquake.harness.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.protocol.script.Sha1;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Transaction;
import redis.clients.jedis.args.ListDirection;

class ReplayTest {
  private static final String SCRIPT =
      "redis.call('APPEND', KEYS[1], ARGV[1]) return redis.call('STRLEN', KEYS[1])";
  private static final String NAMES_ITS_OWN_KEY = "return redis.call('INCR', 'by:' .. ARGV[1])";
  private static final List<String> NO_PREFIX = List.of("--key-prefix", "", "--allow-disruption");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReplayLeavesTheSameDataAsTheCapturedClients(boolean valkey) throws Exception {
    Path program = valkey ? Programs.valkey9("valkey-server") : Programs.onPath("redis-server");
    Path script = Files.writeString(folder.resolve("append.lua"), SCRIPT + "\r\n");
    try (RealServer server = RealServer.start(program, folder, "--enable-debug-command", "yes");
        Jedis admin = connect(server)) {
      Path capture = captureTraffic(server);
      String original = digest(admin);
      List<List<String>> ways =
          List.of(
              Cli.flags("--set workloads.replay.speed=4 --connections 1"),
              Cli.flags("--rate 5000 --threads 2 --set workloads.replay.scripts=" + script));
      for (List<String> way : ways) {
        admin.flushAll();
        admin.scriptFlush();
        admin.configResetStat();
        Cli.Result run = replay(server, capture, List.of(NO_PREFIX, way));
        assertThat(digest(admin)).as("%s", way).isEqualTo(original).doesNotMatch("0+");
        assertThat(admin.info("commandstats").contains("cmdstat_evalsha"))
            .isEqualTo(way.contains("--rate"));
        assertThat(run.number("/operations/scheduled"))
            .isEqualTo(figure(run, "operations in the capture"));
        assertThat(figure(run, "left out: destructive")).isEqualTo(1);
        assertThat(figure(run, "errors that depend on the data")).isEqualTo(3);
      }

      // With the prefix, nothing of the server's own changes, and nothing stays.
      replay(server, capture, List.of(List.of("--set", "workloads.replay.scripts=" + script)));
      assertThat(digest(admin)).isEqualTo(original);
    }
  }

  @Test
  void theOriginalTimingIsKeptOrScaled() throws IOException {
    Path capture =
        Files.write(
            folder.resolve("capture.txt"),
            List.of(
                "100.000000 [0 a:1] \"XADD\" \"times\" \"*\" \"n\" \"1\"",
                "106.000000 [0 a:1] \"XADD\" \"times\" \"*\" \"n\" \"2\""));
    try (RealServer server = RealServer.start(folder);
        Jedis admin = connect(server)) {
      long beforeMillis = System.currentTimeMillis();
      Cli.Result run =
          replay(server, capture, List.of(NO_PREFIX, List.of("--set", "workloads.replay.speed=4")));
      assertThat(admin.xrevrange("times", "+", "-").getFirst().getID().getTime() - beforeMillis)
          .isGreaterThan(1_500);
      assertThat(run.number("/measuredMillis")).isEqualTo(1_501);
    }
  }

  @Test
  void whatReachesBeyondThePrefixOrCannotBeRunIsRefused() throws IOException {
    try (RealServer server = RealServer.start(folder);
        Jedis admin = connect(server)) {
      assertThat(attempt(server, "\"MOVE\" \"k\" \"1\"").expectExit(2).output())
          .contains("MOVE", "--allow-disruption");
      assertThat(attempt(server, "\"NOSUCH\" \"k\"").expectExit(5).output()).contains("NOSUCH");
      assertThat(attempt(server, "\"FLUSHALL\"").expectExit(2).output())
          .contains("no command that can be replayed");
      admin.aclSetUser("default", "-set");
      attempt(server, "\"SET\" \"k\" \"v\"").expectExit(1);
    }
  }

  @Test
  void aScriptThatOnceNamedAKeyByItselfIsNeverRunOnSomebodysServer() throws IOException {
    String source = "return redis.call('GET', KEYS[1]) or redis.call('INCR', 'misses')";
    Path script = Files.writeString(folder.resolve("count.lua"), source);
    String call = "1.000000 [0 a:1] \"EVAL\" \"" + source + "\" \"1\" \"k\"";
    String get = "1.000000 [0 lua] \"GET\" \"k\"";
    Path capture =
        Files.write(
            folder.resolve("capture.txt"),
            List.of(call, get, call, get, "1.000000 [0 lua] \"INCR\" \"misses\""));
    try (RealServer server = RealServer.start(folder);
        Jedis admin = connect(server)) {
      Cli.Result run =
          replay(server, capture, List.of(List.of("--set", "workloads.replay.scripts=" + script)));
      assertThat(admin.dbSize()).isZero();
      assertThat(figure(run, "script calls sent as their effects")).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBranchThatTheCaptureNeverShowsStaysUnderThePrefix(boolean valkey) throws IOException {
    String source =
        """
        #!lua flags=allow-cross-slot-keys
        local store = 'mset'
        if not redis.call('GET', KEYS[1]) then
          redis.pcall('DEL', 'theirs', KEYS[1])
          redis.call(store, 'a', #ARGV, 7, redis.sha1hex(''))
          assert(redis.call('GET', 'a') == '1')
        end\
        """;
    Path program = valkey ? Programs.valkey9("valkey-server") : Programs.onPath("redis-server");
    try (RealServer server = RealServer.start(program, folder);
        Jedis admin = connect(server)) {
      admin.set("theirs", "kept");

      Cli.Result run = replay(server, captureOfAHit(source), List.of(naming(source)));

      assertThat(admin.keys("*")).containsExactly("theirs");
      assertThat(figure(run, "script calls run")).isEqualTo(1);
      assertThat(admin.info("commandstats")).contains("cmdstat_mset:calls=1,");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          redis.call('FLUSHALL')                  |
          redis.call('ZUNIONSTORE', 'theirs', 1, 'x') |
          redis.call(('FLUSH' .. 'ALL'))          | cannot keep FLUSHALL
          server.call(('MOVE'), 'theirs', 1)      | cannot keep MOVE
          _G.redis.call('DEL', 'theirs')          | _G
          """)
  void anUnseenBranchThatNoPrefixConfinesIsNeverRun(String branch, String error)
      throws IOException {
    String source = "return redis.call('GET', KEYS[1]) or " + branch;
    try (RealServer server = RealServer.start(folder);
        Jedis admin = connect(server)) {
      admin.set("theirs", "kept");

      Cli.Result run = run(server, captureOfAHit(source), naming(source));

      assertThat(admin.get("theirs")).isEqualTo("kept");
      if (error == null) {
        assertThat(figure(run, "script calls sent as their effects")).isEqualTo(1);
      } else {
        assertThat(run.expectExit(1).output()).contains(error);
      }
    }
  }

  @Test
  void aScriptFileIsRefusedOnlyIfItMayBeAMistakenCopyOfOneThatIsCalled() throws IOException {
    String source = "return 1";
    Path capture = captureOfAHit(source);
    try (RealServer server = RealServer.start(folder)) {
      assertThat(run(server, capture, naming("return 2")).expectExit(2).output())
          .contains("calls no script with the text of", sha("return 2"), sha(source));
      assertThat(run(server, capture, naming("#!lua name=l\n")).expectExit(2).output())
          .contains("function library");

      // It is called, and runs no command.
      Files.writeString(
          capture, Cli.read(capture).replace("[0 lua]", "[0 a:1]") + call(sha("another")));
      assertThat(
              figure(replay(server, capture, List.of(naming(source))), "left out: without effect"))
          .isEqualTo(2);

      Files.writeString(capture, "1.000000 [0 a:1] \"GET\" \"k\"");
      replay(server, capture, List.of(naming(source)));
    }
  }

  @Test
  void aCaptureAndAScriptAsWindowsSavesThemMeanWhatTheySay() throws IOException {
    String source = "-- z\u00e4hlt\nreturn redis.call('INCR', KEYS[1])";
    Path place = Files.createDirectory(folder.resolve("my captures"));
    Path script =
        Files.writeString(place.resolve("count it.lua"), "\ufeff" + source.replace("\n", "\r\n"));
    String lines =
        """
        \ufeffOK
        1.000000 [0 a:1] "multi"
        1.000001 [0 a:1] "Set" "gr\\xc3\\xbcn" "1"
        1.000002 [0 a:1] "append" "gr\u00fcn" "0"
        1.000003 [0 a:1] "exec"
        1.000004 [0 a:1] "flushAll"
        1.000005 [0 a:1] "evalsha" "%s" "1" "gr\\xc3\\xbcn"
        1.000006 [0 lua] "incr" "gr\\xc3\\xbcn"
        """
            .formatted(sha(source).toUpperCase(Locale.ROOT));
    Path capture = Files.writeString(place.resolve("day 1.txt"), lines.replace("\n", "\r\n"));
    try (RealServer server = RealServer.start(folder);
        Jedis admin = connect(server)) {
      List<String> flags = List.of("--set", "workloads.replay.scripts=" + script, "--rate", "1k");

      Cli.Result run = replay(server, capture, List.of(NO_PREFIX, flags));

      assertThat(admin.get("gr\u00fcn")).isEqualTo("11");
      assertThat(figure(run, "script calls run")).isEqualTo(1);
      assertThat(figure(run, "left out: destructive")).isEqualTo(1);
    }
  }

  @Test
  void smallWritesThatWouldEvictSomebodysKeysAreRefusedAndReadsAreNot() throws IOException {
    try (RealServer server =
        RealServer.start(folder, "--maxmemory", "3mb", "--maxmemory-policy", "allkeys-lru")) {
      assertThat(
              run(server, captureOf(25_000, "\"SETEX\" \"%d\" \"99\" \"v\""), List.of())
                  .expectExit(2)
                  .output())
          .contains("maxmemory", "--allow-disruption");
      replay(server, captureOf(3_000, "\"GET\" \"%01000d\""), List.of(List.of("--rate", "20k")));
    }
  }

  private Path captureOf(int count, String numberedCommand) throws IOException {
    return Files.write(
        folder.resolve("capture.txt"),
        IntStream.range(0, count)
            .mapToObj(i -> "1.000000 [0 a:1] " + numberedCommand.formatted(i))
            .toList());
  }

  /** The script's one call found its key, and did no more. */
  private Path captureOfAHit(String source) throws IOException {
    return Files.writeString(
        folder.resolve("capture.txt"), call(sha(source)) + "1.000000 [0 lua] \"GET\" \"k\"\n");
  }

  private static String call(String sha) {
    return "1.000000 [0 a:1] \"EVALSHA\" \"" + sha + "\" \"1\" \"k\" \"argument\"\n";
  }

  private List<String> naming(String source) throws IOException {
    Path script = Files.writeString(folder.resolve("script.lua"), source);
    return List.of("--set", "workloads.replay.scripts=" + script);
  }

  private static String sha(String source) {
    return Sha1.hex(source.getBytes(UTF_8));
  }

  /** Three clients at once, each on keys of its own; the last in another database. */
  private Path captureTraffic(RealServer server) throws IOException {
    Path capture = folder.resolve("capture.txt");
    Process monitor =
        new ProcessBuilder(
                Programs.onPath("redis-cli").toString(), "-p", "" + server.port(), "MONITOR")
            .redirectOutput(capture.toFile())
            .start();
    List<Jedis> clients = IntStream.range(0, 3).mapToObj(_ -> connect(server)).toList();
    try {
      Cli.await(() -> Cli.read(capture).startsWith("OK"));
      clients.getFirst().flushAll();
      clients.getLast().select(2);
      Random random = new Random(8);
      for (int round = 0; round < 60; round++) {
        act(clients.get(round % 3), "c" + round % 3 + " \"\u00e9':", random);
      }
      for (int i = 0; i < clients.size(); i++) {
        Pipeline wrong = clients.get(i).pipelined();
        wrong.lpush("c" + i + " \"\u00e9':text", "WRONGTYPE");
        wrong.sync();
      }
      clients.getFirst().echo("the end");
      Cli.await(() -> Cli.read(capture).contains("the end"));
    } finally {
      monitor.destroy();
      clients.forEach(Jedis::close);
    }
    return capture;
  }

  private static void act(Jedis client, String own, Random random) {
    byte[] value = new byte[random.nextInt(1, 300)];
    random.nextBytes(value);
    client.append((own + "text").getBytes(UTF_8), value);
    Pipeline pipeline = client.pipelined();
    for (int i = 0; i < 10; i++) {
      pipeline.rpush(own + "list", "it's \"" + random.nextInt() + "\" \\x41\r\n");
      pipeline.zincrby(own + "scores", random.nextInt(9), "m" + random.nextInt(5));
    }
    pipeline.sync();
    client.watch(own + "hash");
    Transaction transaction = client.multi();
    transaction.hset((own + "hash").getBytes(UTF_8), value, new byte[0]);
    transaction.zunionstore(own + "sum", own + "sum", own + "scores");
    if (random.nextInt(4) == 0) {
      transaction.discard();
    } else {
      transaction.exec();
    }
    client.blmove(own + "list", own + "done", ListDirection.LEFT, ListDirection.RIGHT, 0);
    client.evalsha(client.scriptLoad(SCRIPT), 1, own + "text", "" + random.nextInt());
    client.evalsha(client.scriptLoad(NAMES_ITS_OWN_KEY), 0, own);
    client.eval(NAMES_ITS_OWN_KEY + " + 1", 0, own);
  }

  private Cli.Result replay(RealServer server, Path capture, List<List<String>> flags) {
    List<String> all = new ArrayList<>(List.of("--timeout", "60s"));
    flags.forEach(all::addAll);
    Cli.Result run = run(server, capture, all);
    // On an overloaded machine, the generator's own lag makes a short run inconclusive.
    assertThat(run.exitCode()).as(run.output()).isIn(0, 4);
    return run;
  }

  private Cli.Result attempt(RealServer server, String command, String... flags)
      throws IOException {
    Path capture = Files.writeString(folder.resolve("one.txt"), "1.000000 [0 a:1] " + command);
    return run(server, capture, List.of(flags));
  }

  private Cli.Result run(RealServer server, Path capture, List<String> flags) {
    return Cli.run(
        folder,
        "--target",
        server.uri(),
        "--workload",
        "replay",
        "--set",
        "workloads.replay.file=" + capture,
        flags);
  }

  private static long figure(Cli.Result run, String name) {
    return run.json()
        .path("figures")
        .valueStream()
        .filter(figure -> figure.path("name").asString().equals(name))
        .mapToLong(figure -> figure.path("value").asLong())
        .sum();
  }

  private static String digest(Jedis admin) {
    return new String((byte[]) admin.sendCommand(() -> "DEBUG".getBytes(UTF_8), "DIGEST"), UTF_8);
  }

  private static Jedis connect(RealServer server) {
    return new Jedis("127.0.0.1", server.port(), 60_000);
  }
}
