package io.redquake.server.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import io.redquake.server.WithServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectionsTest extends WithServer {
  @Test
  void garbageEndsOnlyItsOwnConnection() {
    Random random = new Random(5);
    for (int i = 0; i < 50; i++) {
      byte[] garbage = new byte[2_000];
      random.nextBytes(garbage);
      try (TestClient sender = new TestClient(server.port())) {
        sender.sendRaw(garbage);
      }
    }
    other.sendRaw("PING\r\n*1\r\n$x\r\nPING\r\n");
    assertThat(other.read()).isEqualTo("PONG");
    assertThat(other.read()).isEqualTo("-ERR Protocol error: invalid bulk length");
    assertClosed(other);
    assertThat(run("PING")).isEqualTo("PONG");
    eventually(() -> client.info("connected_clients").equals("1"));
  }

  @Test
  void anHttpRequestRunsNoCommand() {
    other.sendRaw("POST / HTTP/1.1\r\nHost: localhost\r\n\r\nSET planted 1\r\n");
    assertClosed(other);
    assertThat(run("EXISTS planted")).isEqualTo(0L);
  }

  @Test
  void aSubscriberThatNeverReadsIsClosedAtItsLimit() {
    client.call("CONFIG", "SET", "client-output-buffer-limit", "pubsub 1mb 0 0");
    other.run("SUBSCRIBE news");
    eventually(() -> client.call("PUBLISH", "news", new byte[500_000]).equals(0L));
    assertThat(client.info("client_output_buffer_limit_disconnections")).isEqualTo("1");
  }

  @Test
  void theClientWithTheLargestBuffersGoesWhenAllTogetherAreTooLarge() {
    run("CONFIG SET maxmemory-clients 8mb", "SETRANGE big 999999 x");
    other.sendRaw("GET big\r\n".repeat(100));
    eventually(() -> client.info("evicted_clients").equals("1"));
    assertThat(client.info("connected_clients")).isEqualTo("1");
  }

  @Test
  void inputPastTheLimitClosesTheConnection() {
    run("CONFIG SET client-query-buffer-limit 1mb");
    other.sendRaw("*2\r\n$4\r\nECHO\r\n$9000000\r\n" + "x".repeat(1 << 20));
    assertClosed(other);
    assertThat(client.info("client_query_buffer_limit_disconnections")).isEqualTo("1");
  }

  @Test
  void clientsPastTheLimitAreToldSo() {
    other.run("PING");
    run("CONFIG SET maxclients 2");
    try (TestClient third = new TestClient(server.port())) {
      assertThat(third.read()).isEqualTo("-ERR max number of clients reached");
    }
  }

  @Test
  void anIdleClientIsClosedButNotAWaitingOne() {
    other.run("SUBSCRIBE news");
    try (TestClient replica = new TestClient(server.port())) {
      replica.send("PSYNC", "?", "-1");
      eventually(() -> String.valueOf(client.info("slave0")).contains("state=online"));
      run("CONFIG SET timeout 1");
      assertClosed(client);
      assertThat(other.run("PING")).isEqualTo(List.of("pong", ""));
      assertThat(other.run("RESET")).isEqualTo("RESET");
      assertThat(other.info("connected_slaves")).isEqualTo("1");
    }
  }

  @Test
  void beforeLoginRequestsAreSmallAndRefused() {
    restart("--requirepass", "sesame");
    assertThat(client.run("GET k")).isEqualTo("-NOAUTH Authentication required.");
    assertThat(client.run("AUTH wrong").toString()).startsWith("-WRONGPASS");
    client.sendRaw(
        new RespWriter()
            .command("AUTH", "sesame")
            .command("SET", "k", new byte[20_000])
            .toByteArray());
    assertThat(List.of(client.read(), client.read())).containsExactly("OK", "OK");
    other.sendRaw("*1\r\n$20000\r\n");
    assertThat(other.read()).isEqualTo("-ERR Protocol error: unauthenticated bulk length");
  }

  @Test
  void protectedModeTakesOnlyLoopbackUntilThereIsAPassword() {
    Function<String, String> refusal =
        address ->
            server.inspect(parts ->
                new Acceptor(parts.network(), parts.stats(), parts.log())
                    .refusal(InetAddress.ofLiteral(address)));
    assertThat(refusal.apply("192.0.2.1")).startsWith("-DENIED");
    assertThat(refusal.apply("::1")).isNull();
    run("CONFIG SET requirepass sesame");
    assertThat(refusal.apply("192.0.2.1")).isNull();
  }

  @Test
  void servesAUnixSocketAndRemovesIt(@TempDir Path folder) throws IOException {
    Path socket = folder.resolve("s");
    restart("--unixsocket", socket.toString(), "--unixsocketperm", "700");
    try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
      channel.write(ByteBuffer.wrap("PING\r\n".getBytes(UTF_8)));
      ByteBuffer reply = ByteBuffer.allocate(7);
      channel.read(reply);
      assertThat(new String(reply.array(), UTF_8)).isEqualTo("+PONG\r\n");
    }
    assertThat(Files.getPosixFilePermissions(socket)).hasSize(3);
    restart();
    assertThat(socket).doesNotExist();
  }

  @Test
  void aTakenPortIsAnErrorOnAnOptionalAddressToo() {
    // The second listener meets the first one's port.
    assertThatThrownBy(() -> EmbeddedServer.start("--bind", "127.0.0.1 -127.0.0.1").close())
        .hasMessageStartingWith("Could not listen on 127.0.0.1");
  }

  @Test
  void requestsThatIoThreadsReadBesideALongScriptAreAnswered() {
    restart("--io-threads", "2", "--io-threads-do-reads", "yes", "--busy-reply-threshold", "10");
    List<TestClient> clients =
        Stream.generate(() -> new TestClient(server.port())).limit(5).toList();
    clients.forEach(each -> each.run("PING"));
    other.run("PING");
    client.send("DEBUG", "SLEEP", "0.2");
    other.send("EVAL", "while true do end", 0);
    clients.forEach(each -> each.send("PING"));
    for (TestClient each : clients) {
      assertThat(each.read().toString()).matches("PONG|-BUSY.*");
    }
    TestClient killer = clients.getFirst();
    eventually(() -> killer.run("SCRIPT KILL").equals("OK"));
    clients.forEach(TestClient::close);
  }

  @Test
  void ioThreadsKeepEachConnectionsOrder() {
    restart("--io-threads", "4", "--io-threads-do-reads", "yes");
    List<TestClient> clients =
        Stream.generate(() -> new TestClient(server.port())).limit(12).toList();
    for (long round = 0; round < 40; round++) {
      // The sleep lets requests of many connections gather for one turn.
      client.send("DEBUG", "SLEEP", "0.005");
      for (int i = 0; i < clients.size(); i++) {
        RespWriter pipeline = new RespWriter();
        for (int j = 0; j < 100; j++) {
          pipeline.command("INCR", "own" + i);
        }
        clients.get(i).sendRaw(pipeline.command("ECHO", "x".repeat(7_000 * i)).toByteArray());
      }
      for (int i = 0; i < clients.size(); i++) {
        for (int j = 1; j <= 100; j++) {
          assertThat(clients.get(i).read()).isEqualTo(100 * round + j);
        }
        assertThat(clients.get(i).read()).isEqualTo("x".repeat(7_000 * i));
      }
      client.read();
    }
    clients.forEach(TestClient::close);
    assertThat(client.info("io_threaded_reads_processed")).isNotEqualTo("0");
    assertThat(client.info("io_threaded_writes_processed")).isNotEqualTo("0");
  }
}
