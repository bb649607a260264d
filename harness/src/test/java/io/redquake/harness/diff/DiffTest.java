package io.redquake.harness.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.server.EmbeddedServer;
import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Command;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class DiffTest {
  @TempDir Path scratch;

  @Test
  void twoCopiesOfOneRedisDoNotDiffer() {
    String redis = "process:" + Programs.redis72("redis-server");
    Cli.Result result = diff(redis, redis, "--sequences", 5).expectExit(0);
    assertThat(result.number("/compared")).isGreaterThan(5000);
    assertThat(result.json().at("/standard/software").asString()).startsWith("redis 7.2");
  }

  @Test
  void noWordOutsideThePrefixStandsWhereAKeyDoes() {
    try (RealServer server = RealServer.start(scratch);
        Session session =
            SocketSession.open(Endpoint.loopback(server.port()), Duration.ofMinutes(1))) {
      session.call("ACL", "SETUSER", "default", "resetkeys", "~rq:*");
      diff(server.uri(), server.uri(), "--sequences", 5).expectExit(0);
      assertThat(session.call("ACL", "LOG").elements()).isZero();
    }
  }

  @Test
  void anyNodeOfAClusterLeadsToTheOneThatHasTheKeys() {
    String busPort = "" + RealServer.freePort();
    try (RealServer owner = clusterNode("owner", busPort);
        RealServer other = clusterNode("other", "" + RealServer.freePort());
        Session one = SocketSession.open(Endpoint.loopback(owner.port()), Duration.ofMinutes(1));
        Session two = SocketSession.open(Endpoint.loopback(other.port()), Duration.ofMinutes(1))) {
      one.call("CLUSTER", "ADDSLOTSRANGE", 0, 16383);
      two.call("CLUSTER", "MEET", "127.0.0.1", owner.port(), busPort);
      Cli.await(() ->
          !one.attempt("GET", "k").isError() && two.attempt("CLUSTER", "SLOTS").elements() > 0);

      Cli.Result result = diff(owner.uri(), other.uri(), "--sequences", 1).expectExit(0);

      assertThat(result.number("/compared")).isGreaterThan(1000);
    }
  }

  @Test
  void plantedDifferencesAreFoundToldApartAndShrunk() throws IOException {
    try (EmbeddedServer sound = EmbeddedServer.start();
        EmbeddedServer planted = EmbeddedServer.start()) {
      planted.inspect(server -> server.commands().rename("hstrlen", ""));
      plant(planted, "llen", real -> call -> call.reply().integer(0));
      plant(planted, "lset", DiffTest::inOtherWords);
      Cli.Result result = diff(sound.uri(), planted.uri(), "--sequences", 6).expectExit(3);

      assertThat(differing(result, "unsupported")).containsExactly("HSTRLEN");
      assertThat(differing(result, "errorText")).containsExactly("LSET");
      // Scripts call LLEN too.
      assertThat(differing(result, "wrong")).contains("LLEN").isSubsetOf("LLEN", "EVAL", "EVAL_RO");
      for (JsonNode example : row(result, "LLEN").get("examples")) {
        assertThat(example.get("commands")).hasSizeBetween(2, 4);
        assertThat(paste(example, sound.port())).isNotEqualTo(paste(example, planted.port()));
      }
      String page = Files.readString(result.folder().resolve("report.html"));
      assertThat(page).contains("LLEN rq:{diff}:", "ERR &lt;b&gt;no").doesNotContain("<b>no");
      Files.delete(result.folder().resolve("report.html"));
      Cli.execute("report", result.folder()).expectExit(3);
      assertThat(result.folder().resolve("report.html")).hasContent(page);
    }
  }

  @Test
  void aWriteThatIsAcknowledgedAndLostShowsInTheExample() {
    try (EmbeddedServer sound = EmbeddedServer.start();
        EmbeddedServer planted = EmbeddedServer.start()) {
      plant(
          planted,
          "mset",
          real ->
              call -> {
                if (call.count() == 3) {
                  call.reply().ok();
                } else {
                  real.handle(call);
                }
              });
      Cli.Result result = diff(sound.uri(), planted.uri(), "--sequences", 10).expectExit(3);
      assertThat(result.json().findValues("examples").stream().flatMap(JsonNode::valueStream))
          .isNotEmpty()
          .allMatch(example -> example.get("commands").toString().matches("(?i).*mset.*"));
    }
  }

  @Test
  void allowedKindsPassAndSomebodysKeysAreLeftAlone() {
    try (EmbeddedServer sound = EmbeddedServer.start();
        EmbeddedServer planted = EmbeddedServer.start("--requirepass", "hunter2");
        Session session =
            SocketSession.open(Endpoint.loopback(sound.port()), Duration.ofMinutes(1))) {
      planted.inspect(server -> server.commands().rename("multi", ""));
      plant(planted, "lset", DiffTest::inOtherWords);
      session.call("SET", "rq:string0", "theirs");
      String uri = planted.uri().replace("//", "//:hunter2@");
      Cli.Result result =
          diff(sound.uri(), uri, "--sequences", 2, "--allow", "unsupported,error-text")
              .expectExit(0);
      assertThat(differing(result, "unsupported")).containsExactly("MULTI");
      assertThat(result.json() + result.output()).doesNotContain("hunter2");
      assertThat(session.call("DBSIZE").longOr(-1)).isEqualTo(1);
      assertThat(session.call("GET", "rq:string0").text()).isEqualTo("theirs");
    }
  }

  @Test
  void aServerThatBreaksOffIsAnErrorWithAReport() {
    try (EmbeddedServer sound = EmbeddedServer.start();
        EmbeddedServer planted = EmbeddedServer.start()) {
      plant(planted, "zcard", real -> call -> call.client().link().closeAfterReply());
      Cli.Result result = diff(sound.uri(), planted.uri(), "--sequences", 20).expectExit(5);
      assertThat(result.output()).contains("new: The server at", "was due");
      assertThat(result.folder().resolve("report.html")).exists();
      assertThat(planted.<Long>inspect(server -> server.keyspace().keyCount())).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({"info, 7.0.9", "hello, 6.2.6"})
  void somebodysServerThatMayCrashIsSentNothingUnlessAllowed(String teller, String version) {
    try (EmbeddedServer sound = EmbeddedServer.start();
        EmbeddedServer old = EmbeddedServer.start()) {
      if (teller.equals("info")) {
        plant(old, "info", _ -> call -> call.reply().bulk("redis_version:" + version + "\r\n"));
      } else {
        old.inspect(server -> server.commands().rename("info", ""));
        plant(
            old,
            "hello",
            _ ->
                call -> {
                  call.reply().array(2);
                  call.reply().bulk("version");
                  call.reply().bulk(version);
                });
      }
      AtomicInteger writes = new AtomicInteger();
      plant(
          old,
          "del",
          real ->
              call -> {
                writes.incrementAndGet();
                real.handle(call);
              });
      Cli.Result refused = diff(sound.uri(), old.uri()).expectExit(2);
      assertThat(refused.output()).contains("new reports Redis " + version, "--allow-disruption");
      assertThat(refused.folder()).doesNotExist();
      assertThat(writes).hasValue(0);
      diff(sound.uri(), old.uri(), "--sequences", 1, "--allow-disruption");
      assertThat(writes).hasPositiveValue();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--target a=reference, twice",
    "--target a=reference --target b=reference --allow wrong, error-text or unsupported",
    "--target a=reference --target b=reference --set c.config.hz=1, a target's name",
    "--target a=reference --target b=reference --key-prefix *, --key-prefix"
  })
  void badUsageIsExplained(String flags, String message) {
    assertThat(Cli.execute("diff", Cli.flags(flags)).expectExit(2).output()).contains(message);
  }

  private RealServer clusterNode(String name, String busPort) {
    return RealServer.start(
        scratch,
        "--cluster-enabled",
        "yes",
        "--cluster-port",
        busPort,
        "--cluster-config-file",
        name);
  }

  private Cli.Result diff(String standard, String candidate, Object... flags) {
    Path folder = Cli.newFolder(scratch);
    List<Object> targets = List.of("--target", "old=" + standard, "--target", "new=" + candidate);
    Cli.Result result = Cli.execute("diff", targets, List.of(flags), "--out", folder);
    return new Cli.Result(result.exitCode(), result.output(), folder);
  }

  private static void plant(EmbeddedServer in, String command, UnaryOperator<Command.Handler> bug) {
    in.inspect(server -> {
      server.commands().find(command).wrapHandler(bug);
      return server;
    });
  }

  private static Command.Handler inOtherWords(Command.Handler real) {
    return call -> {
      try {
        real.handle(call);
      } catch (CommandException e) {
        throw new CommandException("ERR <b>no</b>");
      }
    };
  }

  private static List<String> differing(Cli.Result result, String kind) {
    return result
        .json()
        .get("commands")
        .valueStream()
        .filter(row -> row.get(kind).asLong() > 0)
        .map(row -> row.get("command").asString())
        .toList();
  }

  private static JsonNode row(Cli.Result result, String command) {
    return result
        .json()
        .get("commands")
        .valueStream()
        .filter(row -> row.get("command").asString().equals(command))
        .findFirst()
        .orElseThrow();
  }

  /** What redis-cli prints for the example, on an empty server. */
  private String paste(JsonNode example, int port) throws IOException {
    List<String> lines = new ArrayList<>(List.of("FLUSHALL"));
    example.get("commands").forEach(command -> lines.add(command.asString()));
    Process cli =
        new ProcessBuilder(Programs.redis72("redis-cli").toString(), "-p", "" + port)
            .redirectInput(Files.write(scratch.resolve("pasted"), lines).toFile())
            .start();
    return new String(cli.getInputStream().readAllBytes(), UTF_8);
  }
}
