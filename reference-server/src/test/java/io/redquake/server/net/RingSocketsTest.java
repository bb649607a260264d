package io.redquake.server.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import io.redquake.protocol.linux.Ring;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.TestClient;
import io.redquake.server.WithServer;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Link;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Connections on io_uring, and on their way between it and the selector. */
class RingSocketsTest extends WithServer {
  @BeforeAll
  static void needsIoUring() {
    try {
      Ring.open().close();
    } catch (IOException e) {
      abort("No io_uring: " + e.getMessage());
    }
  }

  @Test
  void aLargeRequestTakesAConnectionOffTheRingAndLosesNoByte() {
    for (int size : new int[] {9_000, 40_000, 700_000, 3_000_000}) {
      seat(client);
      String value = "0123456789".repeat(size / 10);
      client.sendRaw(
          new RespWriter()
              .command("PING")
              .command("SET", "k", value)
              .command("GET", "k")
              .toByteArray());
      assertThat(List.of(client.read(), client.read())).containsExactly("PONG", "OK");
      assertThat(value.equals(client.read())).isTrue();
      eventually(() -> ringClients() == 0);
    }
  }

  @Test
  void moreConnectionsThanBuffersKeepTheirOrder() {
    List<TestClient> clients =
        Stream.generate(() -> new TestClient(server.port())).limit(150).toList();
    seat(clients.toArray(TestClient[]::new));
    String padding = "x".repeat(5_000);
    for (long round = 1; round <= 5; round++) {
      client.send("DEBUG", "SLEEP", "0.02");
      for (int i = 0; i < clients.size(); i++) {
        clients.get(i).send("INCR", "own" + i);
        clients.get(i).send("ECHO", i + padding);
      }
      for (int i = 0; i < clients.size(); i++) {
        assertThat(clients.get(i).read()).isEqualTo(round);
        assertThat(clients.get(i).read()).isEqualTo(i + padding);
      }
      client.read();
    }
    clients.forEach(TestClient::close);
    eventually(() -> ringClients() == 0 && client.info("connected_clients").equals("2"));
  }

  @Test
  void repliesWaitInOrderForAClientThatReadsLate() {
    seat(client, other);
    client.run("SUBSCRIBE news");
    String padding = "x".repeat(7_000);
    int sent = 0;
    while (sent % 100 != 99
        || !((String) other.run("CLIENT LIST TYPE pubsub")).matches("(?s).* omem=\\d{5,} .*")) {
      other.call("PUBLISH", "news", sent++ + padding);
    }
    for (int i = 0; i < sent; i++) {
      assertThat(client.read()).isEqualTo(List.of("message", "news", i + padding));
    }
  }

  @Test
  void aBlockedClientThatLeavesTakesNothing() {
    seat(client, other);
    other.send("BLPOP", "jobs", 0);
    eventually(() -> client.info("blocked_clients").equals("1"));
    other.close();
    eventually(() -> client.info("blocked_clients").equals("0"));
    assertThat(run("RPUSH jobs a", "LLEN jobs")).isEqualTo(1L);
  }

  @Test
  void requestsThatArriveWithTheEndOfInputAreAnswered() {
    seat(other);
    server.inspect(_ -> {
      other.send("INCR", "n");
      other.finishSending();
      return true;
    });
    assertThat(other.read()).isEqualTo(1L);
    assertClosed(other);
  }

  @Test
  void aKilledClientSeesItsEndAndNewOnesAreAccepted() {
    seat(client, other);
    run("CLIENT KILL ID " + other.run("CLIENT ID"));
    assertClosed(other);
    try (TestClient third = new TestClient(server.port())) {
      assertThat(third.run("PING")).isEqualTo("PONG");
    }
  }

  @Test
  void aLongScriptCanBeKilledWhileItsOwnClientSendsMore() {
    run("CONFIG SET busy-reply-threshold 10");
    seat(client, other);
    client.send("EVAL", "while true do end", 0);
    eventually(() -> other.run("PING").toString().startsWith("-BUSY"));
    String value = "x".repeat(30_000);
    client.send("ECHO", value);
    assertThat(other.run("PING").toString()).startsWith("-BUSY");
    assertThat(other.run("SCRIPT KILL")).isEqualTo("OK");
    assertThat(client.read().toString()).startsWith("-ERR Script killed");
    assertThat(client.read()).isEqualTo(value);
  }

  @Test
  void aReplyLeavesOnlyAfterTheHookForTheLog() {
    seat(client);
    server.inspect(parts -> {
      parts
          .network()
          .beforeReplies(() ->
              parts.clients().all().stream()
                  .map(Client::link)
                  .filter(link -> link.unsentBytes() > 0)
                  .toList()
                  .forEach(Link::close));
      return true;
    });
    client.send("SET", "k", "v");
    assertClosed(client);
  }

  @Test
  void canBeTurnedOff() {
    seat(client);
    restart("--io-uring", "no");
    for (int i = 0; i < 500; i++) {
      client.run("PING");
    }
    assertThat(client.info("io_uring_clients")).isEqualTo("0");
  }

  private void seat(TestClient... clients) {
    eventually(() -> {
      Stream.of(clients).forEach(each -> each.run("PING"));
      return ringClients() == clients.length;
    });
  }

  private int ringClients() {
    return server.inspect(parts -> parts.network().ringClients());
  }
}
