package io.redquake.harness.bigkeys;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Info;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.PlantedKeys;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class BigKeysTest {
  private static final String LONG = "x".repeat(20_000);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"redis-7.2", "redis-8", "valkey-9"})
  void liveAndOfflineFindExactlyThePlantedKeys(String name) {
    try (RealServer server = start(name);
        Session session = open(server)) {
      session.call("EVAL", PlantedKeys.SCRIPT, 0, 5_000);
      session.call("SAVE");
      session.call("CONFIG", "RESETSTAT");
      JsonNode live = scan("--target", server.uri());
      assertThat(Info.of(session, "commandstats").fields().keySet())
          .allMatch(command ->
              command.matches(
                  "cmdstat_(config.resetstat|info|scan|client.no-touch|memory.usage|type|pttl"
                      + "|object.(freq|encoding)|strlen|[hlx]len|[sz]card)"));
      JsonNode offline = scan("--rdb", dump());
      for (JsonNode result : List.of(live, offline)) {
        assertThat(numbers(result, "elements")).isEqualTo(PlantedKeys.ELEMENTS);
        assertThat(result.path("scanned").asLong()).isEqualTo(session.call("DBSIZE").longOr(0));
        assertThat(numbers(result, "bytes")).containsEntry("big:string", 10_241L);
        assertThat(numbers(result, "ttlMillis").get("big:list")).isBetween(7_000_000L, 7_202_000L);
        assertThat(texts(result, "severity"))
            .containsEntry("big:severe", "severe")
            .containsEntry("big:hash", "big");
        assertThat(result.at("/expiringTogether/0/keys").valueStream().map(JsonNode::asString))
            .containsExactlyInAnyOrder("big:hash", "big:set");
        assertThat(result.at("/prefixes/0/count").asInt()).isEqualTo(10);
      }
      assertThat(texts(offline, "type")).isEqualTo(texts(live, "type"));
      assertThat(texts(offline, "encoding")).isEqualTo(texts(live, "encoding"));
      numbers(live, "bytes")
          .forEach((key, bytes) ->
              assertThat(numbers(offline, "bytes").get(key))
                  .as(key)
                  .isBetween(bytes / 2, bytes * 2));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis-7.2", "redis-8", "valkey-9"})
  void aDumpOfEveryKindOfValueAgreesWithTheServer(String name) {
    try (RealServer server = start(name, "--list-compress-depth", "1");
        Session session = open(server)) {
      // Each server refuses what it lacks.
      """
      SET text hello|SET number 12|SADD ints 1 2 3|SADD words a b|ZADD scores 1 a 2 b|RPUSH list a b c
      HSET small a 1 b 2 c 3|HEXPIRE small 1000 FIELDS 1 a|HSET wide a LONG b 2|HEXPIRE wide 1000 FIELDS 1 b
      RPUSH long LONG LONG LONG a|XADD log 1-1 a b|XADD log 2-1 a b|XADD log 3-1 a b|XDEL log 3-1
      XGROUP CREATE log late $|XGROUP CREATE log all 0|XREADGROUP GROUP all me STREAMS log >
      XNACK log all FAIL IDS 1 1-1|XADD log IDMP producer once * a b
      ARSET array 3 hello 12 1.5 LONG|ARINSERT ring a b|VADD vectors VALUES 2 1 2 element
      SELECT 3|SET elsewhere 1|SELECT 0\
      """
          .lines()
          .flatMap(line -> Arrays.stream(line.replace("LONG", LONG).split("\\|", -1)))
          .forEach(command -> session.attempt((Object[]) command.split(" ", -1)));
      session.call(
          "FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('f', function() end)");
      session.call("SAVE");
      List<String> everything = Cli.flags("--elements 0 --string-bytes 0 --collection-bytes 0");
      JsonNode offline = scan("--rdb", dump(), everything);
      Map<String, Long> elements = numbers(scan("--target", server.uri(), everything), "elements");
      assertThat(numbers(offline, "elements"))
          .isEqualTo(elements)
          .containsKeys("log", "wide", "elsewhere");
      if (name.equals("redis-8")) {
        assertThat(texts(offline, "type"))
            .containsEntry("vectors", "vectorset")
            .containsEntry("ring", "array");
        assertThat(texts(offline, "encoding")).containsEntry("small", "listpackex");
      }
      assertThat(texts(scan("--rdb", dump(), everything, "--db", 3), "type"))
          .containsOnlyKeys("elsewhere");
      assertThat(texts(scan("--target", server.uri() + "/3", everything), "type"))
          .containsOnlyKeys("elsewhere");
    }
  }

  @Test
  void aCutOffOrUnknownFileIsRefusedWithTheOffset() throws IOException {
    try (RealServer server = RealServer.start(folder);
        Session session = open(server)) {
      session.call("EVAL", PlantedKeys.SCRIPT, 0, 10);
      session.call("SAVE");
    }
    byte[] whole = Files.readAllBytes(dump());
    Cli.execute("bigkeys", "--rdb", dump(), "--json", dump()).expectExit(2);
    assertThat(dump()).hasBinaryContent(whole);
    assertThat(refusal(Arrays.copyOf(whole, whole.length / 2)))
        .containsPattern("ends .* at offset [1-9]");
    whole[whole.length - 1] ^= 1;
    assertThat(refusal(whole)).contains("Wrong checksum at offset " + (whole.length - 8));
    assertThat(refusal("REDIS0099.".getBytes(US_ASCII))).contains("version 99", "offset 5");
    assertThat(refusal("REDIS0011d".getBytes(US_ASCII)))
        .contains("Unknown value type 100 at offset 9");
    assertThat(refusal("port 6379\n".getBytes(US_ASCII))).contains("Not a Redis dump", "offset 0");
  }

  @Test
  void namesStayTextInEveryOutputAndAFindingCanFailAJob() {
    try (RealServer server = RealServer.start(folder, "--requirepass", "hunter2");
        Session session = open(server)) {
      session.call("AUTH", "hunter2");
      for (String key :
          List.of("=1+1", "<script>alert(1)</script>", "\u001b[2J", "007", "app:a,\"b\"")) {
        session.call("SET", key, LONG);
      }
      String uri = server.uri().replace("//", "//:hunter2@");
      Path csv = folder.resolve("keys.csv");
      Path html = folder.resolve("keys.html");
      Cli.Result result =
          Cli.execute("bigkeys", "--target", uri, "--csv", csv, "--html", html, "--fail-on", "big")
              .expectExit(1);
      assertThat(result.output())
          .contains("\"\\x1b[2J\"", "5 big keys")
          .doesNotContain("\u001b", "hunter2");
      assertThat(Cli.read(html))
          .contains("&lt;script&gt;alert(1)")
          .doesNotContain("<script>alert", "hunter2");
      assertThat(Cli.read(csv))
          .contains(
              "\n\"\"\"=1+1\"\"\",string,1,20000,false,",
              "\n\"\"\"007\"\"\",",
              "\n\"app:a,\"\"b\"\"\",");
      Cli.execute("bigkeys", "--target", uri, "--fail-on", "severe").expectExit(0);
      assertThat(scan("--target", uri, "--limit", 2).path("keys")).hasSize(2);
      assertThat(scan("--target=" + uri, "--limit=3").path("keys")).hasSize(3);
      assertThat(Cli.execute("bigkeys", "--target", uri, "--limt", 2).expectExit(2).output())
          .contains("unknown option --limt", "--limit");
      Cli.execute("bigkeys", "--target", server.uri()).expectExit(5);
    }
  }

  @Test
  void aServerThatDeniesMemoryAndInfoIsStillScannedAtTheGivenRate() {
    try (RealServer server = RealServer.start(folder);
        Session session = open(server)) {
      session.call("EVAL", PlantedKeys.SCRIPT, 0, 100);
      session.call("ACL", "SETUSER", "default", "-memory", "-info");
      long startNanos = System.nanoTime();
      JsonNode result = scan("--target", server.uri(), "--rate", 200);
      assertThat(Duration.ofNanos(System.nanoTime() - startNanos))
          .isGreaterThan(Duration.ofMillis(500));
      assertThat(texts(result, "type")).containsKeys("big:hash", "big:string").hasSize(9);
      assertThat(result.path("notes").toString()).contains("MEMORY USAGE", "INFO");
      session.call("ACL", "SETUSER", "default", "-hlen");
      Cli.execute("bigkeys", "--target", server.uri()).expectExit(5);
    }
  }

  @Test
  void hotKeysComeFromTheServersCountersOrFromACapture() throws IOException {
    try (RealServer server =
            RealServer.start(folder, "--maxmemory-policy", "allkeys-lfu", "--lfu-log-factor", "0");
        Session session = open(server)) {
      session.call("MSET", "hot", "x", "warm", "x", "cold", "x");
      session.load(100, (out, i) -> out.command("GET", i < 80 ? "hot" : "warm"));
      session.call("SAVE");
      for (JsonNode result : List.of(scan("--target", server.uri()), scan("--rdb", dump()))) {
        assertThat(result.path("hotKeys").findValuesAsString("key")).containsExactly("hot", "warm");
      }
      session.call("MSET", "counter", 1, "idle", 1);
      session.load(100, (out, _) -> out.command("GET", "counter"));
      assertThat(scan("--target", server.uri()).path("hotKeys").findValuesAsString("key"))
          .doesNotContain("idle");
      Path capture =
          Files.writeString(
              folder.resolve("capture.txt"),
              """
              OK
              1700000000.000001 [0 127.0.0.1:1] "MSET" "a" "b" "c" "b"
              1700000000.000002 [0 127.0.0.1:1] "ZUNIONSTORE" "a" "1" "c" "WEIGHTS" "1"
              1700000000.000003 [0 127.0.0.1:1] "EVALSHA" "0000" "1" "c"
              1700000000.000004 [0 lua] "GET" "c"
              """);
      JsonNode counted = scan("--target", server.uri(), "--capture", capture).path("hotKeys");
      assertThat(counted.findValuesAsString("key")).containsExactly("c", "a");
      assertThat(counted.findValuesAsString("uses")).containsExactly("3", "2");
    }
  }

  @Test
  void everyShardOfAClusterIsScanned() throws IOException {
    int busPort = RealServer.freePort();
    try (RealServer first = clusterNode("a", busPort);
        RealServer second = clusterNode("b", RealServer.freePort());
        Session one = open(first);
        Session other = open(second)) {
      one.call("CLUSTER", "ADDSLOTSRANGE", 0, 8191);
      other.call("CLUSTER", "ADDSLOTSRANGE", 8192, 16383);
      other.call("CLUSTER", "MEET", "127.0.0.1", first.port(), busPort);
      Cli.await(() ->
          !one.attempt("SET", "b", LONG).isError() && !other.attempt("SET", "a", LONG).isError());
      assertThat(texts(scan("--target", first.uri()), "node"))
          .isEqualTo(Map.of("b", "127.0.0.1:" + first.port(), "a", "127.0.0.1:" + second.port()));
      one.call("SAVE");
      assertThat(texts(scan("--rdb", folder.resolve("a/dump.rdb")), "type")).containsOnlyKeys("b");
    }
  }

  private RealServer clusterNode(String name, int busPort) throws IOException {
    Path own = Files.createDirectory(folder.resolve(name));
    return RealServer.start(
        Programs.redis8("redis-server"),
        own,
        "--cluster-enabled",
        "yes",
        "--cluster-port",
        "" + busPort);
  }

  private RealServer start(String name, String... options) {
    Path program =
        switch (name) {
          case "redis-7.2" -> Programs.redis72("redis-server");
          case "redis-8" -> Programs.redis8("redis-server");
          default -> Programs.valkey9("valkey-server");
        };
    return RealServer.start(program, folder, options);
  }

  private static Session open(RealServer server) {
    return SocketSession.open(Endpoint.loopback(server.port()), Duration.ofMinutes(1));
  }

  private Path dump() {
    return folder.resolve("dump.rdb");
  }

  private JsonNode scan(Object... arguments) {
    Path json = folder.resolve("found.json");
    List<?> flags =
        Arrays.stream(arguments)
            .<Object>flatMap(
                one -> one instanceof List<?> list ? list.stream() : List.of(one).stream())
            .toList();
    Cli.execute("bigkeys", flags, "--json", json).expectExit(0);
    return RunFiles.JSON.readTree(json);
  }

  private String refusal(byte[] content) throws IOException {
    return Cli.execute("bigkeys", "--rdb", Files.write(dump(), content)).expectExit(2).output();
  }

  private static Map<String, String> texts(JsonNode result, String field) {
    return result
        .path("keys")
        .valueStream()
        .collect(
            Collectors.toMap(key -> key.path("key").asString(), key -> key.path(field).asString()));
  }

  private static Map<String, Long> numbers(JsonNode result, String field) {
    return result
        .path("keys")
        .valueStream()
        .collect(
            Collectors.toMap(key -> key.path("key").asString(), key -> key.path(field).asLong()));
  }
}
