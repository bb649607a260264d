package io.redquake.harness.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.Session;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyRemovalTest {
  private static final KeyPrefix PREFIX = new KeyPrefix("é:0123abcd:");
  private static final int KEYS = 9_000;

  @TempDir Path scratch;

  @ParameterizedTest
  @CsvSource({"DEL, false", "UNLINK, false", "DEL, true"})
  void removesManyPagesWithEitherCommand(String missing, boolean oneKeyAtATime) {
    try (RealServer server = RealServer.start(scratch, "--rename-command", missing, "");
        Session session = filled(server)) {
      assertThat(KeyRemoval.run(PREFIX, session, oneKeyAtATime)).isEqualTo(KEYS);

      assertOnlyOthersAreLeft(session);
    }
  }

  @Test
  void sparesOtherKeysWhereTheServerIgnoresThePattern() {
    try (RealServer server = RealServer.start(scratch);
        Session session = filled(server)) {
      assertThat(KeyRemoval.run(PREFIX, new WithoutPatterns(session), false)).isEqualTo(KEYS);

      assertOnlyOthersAreLeft(session);
    }
  }

  @Test
  void aRefusalIsNotTakenForSuccess() {
    try (RealServer server = RealServer.start(scratch);
        Session session = filled(server)) {
      session.call("ACL", "SETUSER", "default", "-unlink");

      assertThatThrownBy(() -> KeyRemoval.run(PREFIX, session, false))
          .hasMessageStartingWith("The server refused UNLINK: NOPERM");
    }
  }

  private static Session filled(RealServer server) {
    Session session = SocketSession.open(Endpoint.loopback(server.port()), Duration.ofMinutes(1));
    session.load(KEYS, (out, i) -> out.command("SET", PREFIX.text() + i, "ours"));
    session.load(KEYS, (out, i) -> out.command("SET", "é:" + i, "theirs"));
    return session;
  }

  private static void assertOnlyOthersAreLeft(Session session) {
    assertThat(session.call("DBSIZE").longOr(-1)).isEqualTo(KEYS);
    assertThat(session.call("KEYS", PREFIX.text() + "*").elements()).isZero();
  }

  private record WithoutPatterns(Session server) implements Session {
    @Override
    public void send(RespWriter commands) {
      String sent = new String(commands.toByteArray(), ISO_8859_1);
      String widened = sent.replaceAll("MATCH\r\n\\$\\d+\r\n[^\r]+", "MATCH\r\n\\$1\r\n*");
      server.send(new RespWriter().raw(widened.getBytes(ISO_8859_1)));
    }

    @Override
    public ReplyReader receive() {
      return server.receive();
    }

    @Override
    public void close() {}
  }
}
