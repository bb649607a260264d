package io.redquake.workloads;

import static io.redquake.workloads.api.CheckResult.Outcome.INVALID;
import static io.redquake.workloads.api.CheckResult.Outcome.UNKNOWN;
import static io.redquake.workloads.api.CheckResult.Outcome.VALID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Users' own workloads, on real Redis. */
class CustomWorkloadTest {
  @TempDir static Path folder;
  private static RealServer server;
  private static Wire wire;

  @BeforeAll
  static void start() {
    server = RealServer.start(folder);
    wire = new Wire(server.port());
  }

  @BeforeEach
  void empty() {
    wire.call("FLUSHALL");
  }

  @AfterAll
  static void stop() {
    if (server != null) {
      wire.close();
      server.close();
    }
  }

  @Test
  void putsThePrefixOnKeysAloneWhereverTheyStand() {
    List<String> commands =
        List.of(
            "MSET a a b a",
            "ZADD z 1 z",
            "ZUNIONSTORE 2 2 z ${prefix}z",
            "EVAL 'return redis.call(\"SET\", KEYS[1], ARGV[1])' 1 e e",
            "OBJECT ENCODING a");
    try (Drive drive = drive(Map.of("commands", commands)).run(1)) {
      assertThat(drive.errors).isEmpty();
      assertThat(keys())
          .containsExactlyInAnyOrder(
              Stream.of("a", "b", "z", "2", "e").map(drive.prefix::concat).toArray(String[]::new));
      assertThat(wire.call("GET", drive.prefix + "b").text()).isEqualTo("a");
      assertThat(wire.call("GET", drive.prefix + "e").text()).isEqualTo("e");
    }
  }

  @Test
  void keepsAVariableOneArgumentWhateverItHolds() {
    String awkward = "a b\r\nFLUSHALL\r\n\"${x}' \u00e9";
    Map<String, ?> workload =
        Map.of(
            "vars",
            Map.of("v", List.of(awkward)),
            "commands",
            "SET k \"<${v}> $${v}\"\n\nSET ${v} 1\n");
    try (Drive drive = drive(workload).run(1)) {
      assertThat(wire.call("GET", drive.prefix + "k").text()).isEqualTo("<" + awkward + "> ${v}");
      assertThat(keys()).contains(drive.prefix + awkward);
    }
  }

  @ParameterizedTest
  @CsvSource({"3, 0, 2", "9..11, 9, 11", "7..7, 7, 7", "99999999..100000001, 99999999, 100000001"})
  void drawsNumbersOfAnyLengthAndSharesThemWithinAnOperation(String range, long first, long last) {
    Map<String, ?> workload =
        Map.of(
            "vars", Map.of("n", Map.of("uniform", range)),
            "transaction", true,
            "commands",
                List.of(
                    "SET k:${n}:x ${n}-${n}",
                    Map.of("command", "GET k:${n}:x", "expect", "${n}-${n}")));
    try (Drive drive = drive(workload).run(5)) {
      assertThat(drive.check().outcome()).isEqualTo(VALID);
      assertThat(keys())
          .containsExactlyInAnyOrderElementsOf(
              LongStream.rangeClosed(first, last)
                  .mapToObj(n -> drive.prefix + "k:" + n + ":x")
                  .toList());
    }
  }

  static Stream<List<?>> expectations() {
    return Stream.of(
        List.of("ECHO 5", "5", "6"),
        List.of("GET absent", "nil", Map.of("nil", false)),
        List.of("ECHO 5", Map.of("min", 5, "max", 5.5), Map.of("max", 4.5)),
        List.of("ECHO b", Map.of("one-of", List.of("a", "b")), Map.of("min", 0)),
        List.of("ECHO ${letters}", Map.of("matches", "[a-p]{9,20}"), Map.of("length", "0..8")),
        List.of("ECHO ${bytes}", "${bytes}", "${letters}"),
        List.of(
            "EVAL 'return {1, {2, 3}, 4}' 0",
            List.of(1, List.of(2, 3), 4),
            List.of(1, List.of(2, 4), 4)));
  }

  @ParameterizedTest
  @MethodSource("expectations")
  void judgesReplies(List<?> commandRightWrong) {
    Map<String, ?> variables =
        Map.of("letters", Map.of("letters", "9..20"), "bytes", Map.of("bytes", 13));
    for (int i = 1; i <= 2; i++) {
      Map<String, ?> workload =
          Map.of(
              "vars",
              variables,
              "command",
              commandRightWrong.getFirst(),
              "expect",
              commandRightWrong.get(i));
      try (Drive drive = drive(workload).resp3().run(2)) {
        CheckResult result = drive.check();
        assertThat(result.outcome()).as(result.explanation()).isEqualTo(i == 1 ? VALID : INVALID);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "INCR text, , false, FAILED",
    "INCR text, , true, UNKNOWN",
    "INCR text, ERR value, true, FAILED_AS_EXPECTED",
    "INCR, , true, FAILED",
    "INCR, ERR wrong number, true, FAILED_AS_EXPECTED",
    "INCR text, WRONGTYPE, false, FAILED"
  })
  void tellsFailuresApart(String command, String expected, boolean transaction, Step step) {
    Map<String, Object> workload =
        new HashMap<>(
            Map.of("preload", "SET text x", "command", command, "transaction", transaction));
    if (expected != null) {
      workload.put("expect-error", expected);
    }
    try (Drive drive = drive(workload).run(1)) {
      drive.steps.remove(Step.AWAIT);
      assertThat(drive.steps).containsOnlyKeys(step);
    }
  }

  @Test
  void aTransactionThatWatchAbortsIsNeitherAnErrorNorASuccess() {
    Map<String, ?> workload =
        Map.of(
            "commands",
            "WATCH w\nINCR w\nMULTI\nINCR n\nEXEC",
            "invariant",
            Map.of("command", "GET n", "expect", Map.of("min", "${succeeded}")));
    try (Drive drive = drive(workload).run(2)) {
      assertThat(drive.steps).containsOnlyKeys(Step.AWAIT, Step.FAILED_AS_EXPECTED);
      assertThat(drive.check().outcome()).isEqualTo(VALID);
    }
  }

  @Test
  void anErrorThatDoesNotComeIsAViolation() {
    try (Drive drive = drive(Map.of("command", "INCR n", "expect-error", "ERR")).run(1)) {
      assertThat(drive.check().explanation()).contains("INCR", "expected the error ERR");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"script", "function", "library"})
  void runsLuaFromAFileAndSendsItAgainAfterItIsGone(String form) throws IOException {
    String body =
        "redis.call('INCR', '${prefix}calls')\r\nreturn redis.call('INCRBY', KEYS[1], ARGV[1])";
    String library =
        "#!lua name=mine\r\nredis.register_function{function_name='other', callback=function() end}\r\n"
            + "redis.register_function('add', function(KEYS, ARGV) "
            + body
            + " end)";
    Files.writeString(
        folder.resolve("add.lua"), "\uFEFF" + (form.equals("library") ? library : body));
    Map<String, Object> call =
        new HashMap<>(Map.of("file", "add.lua", "keys", "n:${k}", "args", 2));
    if (form.equals("library")) {
      call.put("name", "add");
    }
    Settings settings =
        settings(
            Map.of(
                "vars",
                Map.of("k", Map.of("zipf", 20)),
                "preload",
                Map.of("each", "k", "commands", "SET n:${k} 100"),
                form.equals("script") ? "script" : "function",
                call,
                "expect",
                Map.of("min", 102),
                "invariant",
                Map.of(
                    "command",
                    "GET calls",
                    "expect",
                    Map.of("min", "${succeeded}", "max", "${attempted}"))));
    try (Drive drive = new Drive("custom", settings, server.port(), folder).breaking(0.1).run(10)) {
      wire.call("SCRIPT", "FLUSH");
      wire.call("FUNCTION", "FLUSH");
      assertThat(drive.run(10).check().outcome()).isEqualTo(VALID);
      assertThat(drive.errors).isEmpty();
      assertThat(drive.workload.disruptions(wire)).isEmpty();
      assertThat(settings.resolved().toString()).contains("INCRBY").doesNotContain("add.lua");
      drive.workload.cleanUp(wire);
      assertThat(wire.call("FUNCTION", "LIST").elements()).isZero();
    }
  }

  @Test
  void aBrokenInvariantIsAViolationUnlessALossIsAllowed() {
    Map<String, ?> workload =
        Map.of(
            "preload", "SET left 1000",
            "commands", List.of("MULTI", "DECR left", "INCR sold", "EXEC"),
            "invariant",
                Map.of(
                    "script",
                    Map.of(
                        "keys",
                        List.of("left", "sold"),
                        "source",
                        "return redis.call('GET', KEYS[1]) + redis.call('GET', KEYS[2]) == 1000")));
    for (long allowedNanos : List.of(0L, Long.MAX_VALUE)) {
      try (Drive drive = drive(workload).run(2)) {
        assertThat(drive.check().outcome()).isEqualTo(VALID);
        drive.outage(() -> wire.call("FLUSHALL").isError() ? 0 : server.port()).run(2);
        assertThat(drive.check(allowedNanos, false).outcome())
            .isEqualTo(allowedNanos == 0 ? INVALID : UNKNOWN);
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SET a 1 | true | false",
        "CONFIG GET maxmemory | true | false",
        "PING | true | false",
        "XINFO STREAM a | true | false",
        "GET a | false | false",
        "SET ${prefix}a 1 | false | false",
        "PUBLISH ${prefix}news 1 | true | false",
        "SET a 1 | false | true",
        "SORT ${prefix}a STORE b | false | true",
        "flushall | true | true",
        "FLUSHDB ASYNC | true | true",
        "config set maxmemory 0 | true | true",
        "CONFIG ${connection} maxmemory 0 | true | true",
        "SCRIPT FLUSH | true | true",
        "DEBUG SLEEP 0 | true | true",
        "PUBLISH news 1 | true | true",
        "EVALSHA abc 0 | true | true",
        "EVAL \"redis.call('publish', 'news', 1)\" 0 | true | true",
        "EVAL \"redis.call('flushall')\" 0 | true | true",
        "EVAL \"redis.call('set', 'theirs', 1)\" 0 | true | true",
        "EVAL \"redis.call('set', '${prefix}ours', 1)\" 0 | true | false"
      })
  void knowsWhatWouldDisruptSomebodysServer(String command, boolean prefixKeys, boolean disrupts) {
    try (Drive drive = drive(Map.of("command", command, "prefix-keys", prefixKeys))) {
      assertThat(drive.workload.disruptions(wire)).hasSize(disrupts ? 1 : 0);
    }
  }

  @Test
  void blockingAndWatchingTakeTheConnection() {
    for (String commands :
        List.of("BLPOP q 0.01", "WATCH a\nMULTI\nEXEC", "XREAD block 1 STREAMS s $")) {
      try (Drive drive = drive(Map.of("commands", commands))) {
        assertThat(drive.workload.operations().getFirst().exclusive()).isTrue();
      }
    }
  }

  @Test
  void aPreloadThatFailsEndsTheRun() {
    assertThatThrownBy(
            () -> drive(Map.of("preload", List.of("SET a x", "INCR a"), "command", "PING")))
        .isInstanceOf(RunException.class)
        .hasMessageContaining("not an integer");
  }

  @Test
  void aBatchThatARedirectReorderedIsNotHeldToItsExpectation() {
    Map<String, ?> workload =
        Map.of(
            "vars",
            Map.of("n", Map.of("unique", 1)),
            "commands",
            "SET k${n} v\nGET k${n}",
            "expect",
            "v");
    try (Drive drive = drive(workload).redirecting().run(2)) {
      assertThat(drive.check().outcome()).isEqualTo(CheckResult.Outcome.VALID);
    }
  }

  @Test
  void aReadOnlyOperationMayGoToAReplicaAndThePreloadIsEstimated() {
    Map<String, ?> preload = Map.of("each", "k", "command", "SET k${k} ${v}");
    Map<String, ?> vars = Map.of("k", Map.of("uniform", 100), "v", Map.of("bytes", 10_000));
    try (Drive drive =
        drive(
            Map.of("vars", vars, "preload", preload, "command", "GET k${k}", "read-only", "yes"))) {
      assertThat(drive.workload.operations().getFirst().staleRead()).isTrue();
      assertThat(drive.workload.estimatedBytes()).isBetween(1_000_000L, 1_500_000L);
    }
  }

  static Stream<List<?>> mistakes() {
    return Stream.of(
        List.of(Map.of("comands", "PING"), "did you mean 'commands'"),
        List.of(Map.of("commands", "GET ${usr}", "vars", Map.of("user", 1)), "did you mean 'user'"),
        List.of(Map.of("commands", "GET ${user"), "is not closed"),
        List.of(Map.of("commands", "GET 'a"), "quote"),
        List.of(Map.of("commands", List.of(Map.of("SET a", "b"))), "put quotes around"),
        List.of(Map.of("commands", "subscribe a"), "state of the connection"),
        List.of(Map.of("commands", "${connection} a"), "begin with its name"),
        List.of(Map.of("commands", "MULTI\nINCR a"), "MULTI has no EXEC"),
        List.of(Map.of("commands", "WATCH a"), "WATCH has no EXEC"),
        List.of(Map.of("commands", "GET ${succeeded}"), "only in an invariant"),
        List.of(
            Map.of("commands", "PING", "vars", Map.of("a", Map.of("zpif", 3))),
            "did you mean 'zipf'"),
        List.of(Map.of("commands", "PING", "vars", Map.of("a", Map.of("uniform", 0))), "must span"),
        List.of(Map.of("commands", "PING", "invariant", "GET a"), "needs 'expect'"),
        List.of(Map.of("script", "absent.lua"), "there is no Lua file"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void namesTheMistake(List<?> workloadAndMessage) {
    assertThatThrownBy(() ->
            settings(workloadAndMessage.getFirst()).readWhole(Drive.provider("custom")::configure))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(workloadAndMessage.getLast().toString());
  }

  private static Settings settings(Object workload) {
    return new Settings("workload", Node.of("own.yaml:1", workload), folder);
  }

  private static Drive drive(Map<String, ?> workload) {
    return new Drive("custom", settings(workload), server.port(), folder);
  }

  private static List<String> keys() {
    ReplyReader reply = wire.call("KEYS", "*");
    return IntStream.range(0, reply.elements()).mapToObj(_ -> reply.next().text()).toList();
  }
}
