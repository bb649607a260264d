package io.redquake.workloads;

import static io.redquake.workloads.api.CheckResult.Outcome.INVALID;
import static io.redquake.workloads.api.CheckResult.Outcome.VALID;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.api.WorkloadProvider;
import io.redquake.workloads.settings.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every bundled workload must do on real Redis, whatever happens to it. */
class BundledWorkloadsTest {
  private static final int ROUNDS = Integer.getInteger("redquake.rounds", 60);
  private static final Map<String, Map<String, ?>> SMALL =
      Map.of(
          "cache", Map.of("keys", 250, "multi-key-ratio", 0.2, "value-size", "1..70"),
          "stock", Map.of("stock", 30, "shops", 2),
          "transfer", Map.of("banks", 2),
          "bigkey", Map.of("elements", 300, "batch", 100, "string-size", "70KB"),
          "register", Map.of("keys", 5),
          "counter", Map.of("keys", 5),
          "queue", Map.of("queues", 2, "block", "1ms", "mix", Map.of("push", 3, "work", 2)),
          "rate-limit", Map.of("keys", 3, "window", "10m", "limit", 500),
          "lock", Map.of("locks", 200, "lease", "10m", "forget", "30%"),
          "expiry", Map.of("ttl", "10m", "burst-size", 10));

  @TempDir static Path folder;
  private static RealServer server;

  @BeforeAll
  static void start() {
    server = RealServer.start(folder, "--hz", "500");
  }

  @AfterAll
  static void stop() {
    if (server != null) {
      server.close();
    }
  }

  static Stream<String> names() {
    return Drive.providers().stream()
        .map(WorkloadProvider::name)
        .filter(name -> !name.matches("custom|replay|atomicity"));
  }

  @ParameterizedTest
  @MethodSource("names")
  void isValidInResp3WithItsDefaultsAndKeepsToItsPrefix(String name) {
    call("FLUSHALL");
    try (Drive drive = new Drive(name, Map.of(), server.port(), folder).resp3().run(ROUNDS)) {
      assertOutcome(drive.check(), VALID);
      assertThat(drive.errors).isEmpty();
      assertThat(call("KEYS", "[^t]*").elements()).isZero();
    }
  }

  @ParameterizedTest
  @MethodSource("names")
  void isValidWhenAbandonedWritesLandAtOnceLaterOrNever(String name) {
    try (Drive drive = small(name).breaking(0.1).run(ROUNDS)) {
      drive.outage(() -> {
        call("SCRIPT", "FLUSH");
        return server.port();
      });
      assertOutcome(drive.run(ROUNDS).check(), VALID);
      assertThat(drive.errors).isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("names")
  void findsThatTheServerCameBackEmpty(String name) {
    try (Drive drive = small(name).run(ROUNDS).outage(() -> emptied()).run(ROUNDS)) {
      CheckResult result = drive.check();
      assertOutcome(result, INVALID);
      assertThat(result.witness()).hasSizeBetween(1, 6);
    }
  }

  @ParameterizedTest
  @MethodSource("names")
  void acceptsAnyLossWhereThatIsAllowed(String name) {
    try (Drive drive = small(name).breaking(0.05).run(ROUNDS).outage(() -> emptied())) {
      drive.run(ROUNDS / 2).outage(() -> emptied()).run(ROUNDS / 2);
      assertOutcome(drive.check(Long.MAX_VALUE, false), VALID);
    }
  }

  @ParameterizedTest
  @MethodSource("names")
  void acceptsARollbackWithinTheAllowedWindow(String name) {
    try (Drive drive = small(name).breaking(0.05).run(ROUNDS)) {
      long savedNanos = drive.now();
      call("SAVE");
      drive.run(ROUNDS / 2);
      AtomicLong windowNanos = new AtomicLong();
      drive.outage(() -> {
        windowNanos.set(drive.now() - savedNanos);
        call("DEBUG", "RELOAD", "NOSAVE");
        return server.port();
      });
      assertOutcome(drive.run(ROUNDS / 2).check(windowNanos.get(), false), VALID);
    }
  }

  @ParameterizedTest
  @MethodSource("names")
  void raisesNoAlarmWhenKeysAreEvicted(String name) {
    call("FLUSHALL");
    try (Drive drive = small(name).breaking(0.02)) {
      for (int i = 0; i < ROUNDS; i++) {
        ReplyReader key = call("RANDOMKEY");
        call("DEL", key.copyContent());
        drive.run(1);
      }
      CheckResult result = drive.check(0, true);
      assertThat(result.outcome()).as(result.toString()).isNotEqualTo(INVALID);
    }
  }

  @ParameterizedTest
  @MethodSource("names")
  void findsAReplyThatIsNotTheAnswerToItsCommand(String name) {
    AtomicInteger replies = new AtomicInteger();
    try (Drive drive = small(name)) {
      drive.tampering(reply -> replies.incrementAndGet() % 50 == 0 ? "$5\r\nother\r\n" : reply);
      assertOutcome(drive.run(ROUNDS).check(0, true), INVALID);
    }
  }

  @ParameterizedTest
  @MethodSource("names")
  void raisesNoAlarmWhenWritesAreRefusedForAWhile(String name) {
    try (Drive drive = small(name).run(ROUNDS / 2)) {
      call("CONFIG", "SET", "min-replicas-to-write", 1);
      try {
        drive.run(ROUNDS / 4);
      } finally {
        call("CONFIG", "SET", "min-replicas-to-write", 0);
      }
      assertOutcome(drive.run(ROUNDS / 2).check(), VALID);
      assertThat(drive.errors).isNotEmpty().allMatch(error -> error.contains("NOREPLICAS"));
    }
  }

  @ParameterizedTest
  @MethodSource("names")
  void isUnknownWithoutOperations(String name) {
    try (Drive drive = small(name)) {
      assertOutcome(drive.check(), CheckResult.Outcome.UNKNOWN);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"optimistic", "bigkey"})
  void raisesNoAlarmWhenARedirectedCommandRunsAfterTheNext(String name) {
    Map<String, ?> parameters = name.equals("bigkey") ? SMALL.get(name) : Map.of("pairs", 1);
    try (Drive drive = new Drive(name, parameters, server.port(), folder).redirecting()) {
      assertOutcome(drive.run(ROUNDS).check(), VALID);
    }
  }

  @Test
  void aKeyMayOutliveItsTtlOnlyWhileKeysMove() throws InterruptedException {
    for (boolean moved : List.of(false, true)) {
      try (Drive drive = new Drive("expiry", Map.of("ttl", "300ms"), server.port(), folder)) {
        for (int i = 0; i < 5; i++) {
          drive.run(1);
          call(
              "EVAL",
              "for _, key in ipairs(redis.call('KEYS', ARGV[1])) do redis.call('PERSIST', key) end",
              0,
              drive.prefix + "*");
        }
        Thread.sleep(400);
        drive.run(10);
        assertOutcome((moved ? drive.moved() : drive).check(), moved ? VALID : INVALID);
      }
    }
  }

  @Test
  void aScanMayMissElementsOnlyWhileKeysMove() {
    Map<String, ?> scans = Map.of("types", "set", "elements", 2_000, "mix", Map.of("scan", 1));
    for (boolean moved : List.of(false, true)) {
      try (Drive drive = new Drive("bigkey", scans, server.port(), folder)) {
        drive.tampering(_ -> "*2\r\n$1\r\n0\r\n*0\r\n").run(1);
        CheckResult result = (moved ? drive.moved() : drive).check();
        assertOutcome(result, moved ? VALID : INVALID);
        assertThat(result.loss().writes()).isZero();
      }
    }
  }

  @Test
  void aWatchThatAnotherOperationLeftBehindFailsATransactionButIsNoViolation() {
    try (Drive drive = small("list-append")) {
      drive.onEachConnection("WATCH", "tripwire");
      call("INCR", "tripwire");
      assertOutcome(drive.run(5).check(), VALID);
      assertThat(drive.errors).singleElement().asString().startsWith("ABORTED");
    }
  }

  @Test
  void expiryIsUnknownIfNothingReadsTheKeys() {
    try (Drive drive =
        new Drive("expiry", Map.of("mix", Map.of("set", 1)), server.port(), folder)) {
      assertOutcome(drive.run(5).check(), CheckResult.Outcome.UNKNOWN);
    }
  }

  @Test
  void leaderboardFindsARangeThatStaysAsItWas() {
    Map<String, ?> allListed =
        Map.of("boards", 1, "players", 3, "top", 3, "mix", Map.of("score", 1, "top", 1));
    AtomicReference<String> frozen = new AtomicReference<>();
    try (Drive drive = new Drive("leaderboard", allListed, server.port(), folder).run(10)) {
      drive.tampering(reply ->
          reply.startsWith("*")
              ? frozen.updateAndGet(first -> first == null ? reply : first)
              : reply);
      CheckResult result = drive.run(10).check();
      assertOutcome(result, INVALID);
      assertThat(result.explanation()).contains("went back");
    }
  }

  @Test
  void stockFindsThatAnItemWhichWasSoldOutIsGone() {
    try (Drive drive = small("stock").run(ROUNDS)) {
      assertThat(call("DEL", drive.prefix + "stock:{0}:item:0").longOr(0)).isOne();
      CheckResult result = drive.check();
      assertOutcome(result, INVALID);
      assertThat(result.explanation()).contains("was back in");
    }
  }

  @Test
  void aRunWithoutAPrefixIsNotJudgedByTheKeysOfAnEarlierOne() {
    for (int run = 0; run < 2; run++) {
      try (Drive drive = new Drive("counter", Settings.of(Map.of()), server.port(), folder, "")) {
        assertOutcome(drive.run(5).check(), VALID);
      }
    }
  }

  private static Drive small(String name) {
    return new Drive(name, SMALL.getOrDefault(name, Map.of()), server.port(), folder);
  }

  private static int emptied() {
    call("FLUSHALL");
    call("SCRIPT", "FLUSH");
    call("FUNCTION", "FLUSH");
    return server.port();
  }

  private static ReplyReader call(Object... command) {
    try (Wire wire = new Wire(server.port())) {
      return wire.call(command).copy();
    }
  }

  private static void assertOutcome(CheckResult result, CheckResult.Outcome expected) {
    assertThat(result.outcome()).as(result.toString()).isEqualTo(expected);
  }
}
