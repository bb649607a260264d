package io.redquake.harness.proxy;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FaultProxyTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Duration HOUR = Duration.ofHours(1);

  private static RealServer redis;
  private static Session direct;
  private FaultProxy proxy;
  private Endpoint.Address address;

  @BeforeAll
  static void startRedis(@TempDir Path folder) {
    redis = RealServer.start(folder);
    direct = SocketSession.open(Endpoint.loopback(redis.port()), PATIENCE);
  }

  @AfterAll
  static void stopRedis() {
    if (redis != null) {
      direct.close();
      redis.close();
    }
  }

  @AfterEach
  void closeProxy() {
    proxy.close();
    direct.call("FLUSHALL");
  }

  @ParameterizedTest
  @EnumSource(Direction.class)
  void delaysARoundTripOnceWithoutThrottling(Direction direction) {
    open(false);
    try (Session client = connect()) {
      proxy.add(latency(direction, Duration.ofMillis(300)));
      long startNanos = System.nanoTime();
      for (int i = 0; i < 200; i++) {
        client.send(new RespWriter().command("INCR", "n"));
        LockSupport.parkNanos(100_000);
      }

      assertThat(client.receive().longOr(0)).isEqualTo(1);
      assertThat(System.nanoTime() - startNanos).isGreaterThan(300_000_000);
      for (int i = 2; i <= 200; i++) {
        assertThat(client.receive().longOr(0)).isEqualTo(i);
      }
      // One after another, they would take a minute.
      assertThat(System.nanoTime() - startNanos).isLessThan(20_000_000_000L);
    }
  }

  @Test
  void removingOneOfTwoFaultsLeavesTheOther() {
    open(false);
    try (Session client = connect()) {
      Rule partition = Rules.partition(Direction.BOTH, 1);
      Rule slow = latency(Direction.REPLIES, HOUR);
      proxy.add(partition);
      proxy.add(slow);
      client.send(new RespWriter().command("INCR", "n"));
      await(() -> proxy.heldBytes() > 0);
      assertThat(direct.call("EXISTS", "n").longOr(-1)).isZero();

      proxy.remove(partition);
      await(() -> direct.call("EXISTS", "n").longOr(-1) == 1 && proxy.heldBytes() > 0);
      proxy.remove(slow);

      assertThat(client.receive().longOr(0)).isEqualTo(1);
      assertThat(partition.evidence()).isEqualTo("held back 21 bytes");
      assertThat(proxy.heldBytes()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void losesNoByteWhileFaultsComeAndGo(boolean readsCommands) {
    open(readsCommands);
    Random random = new Random(1);
    List<byte[]> values = new ArrayList<>();
    for (int i = 0; i < 1_500; i++) {
      values.add(new byte[random.nextInt(i % 100 == 0 ? 300_000 : 600)]);
      random.nextBytes(values.getLast());
    }
    try (Session client = connect()) {
      CompletableFuture<Void> echoes =
          CompletableFuture.runAsync(
              () ->
                  client.pipeline(
                      values.size(),
                      (out, i) -> out.command("ECHO", values.get((int) i)),
                      (reply, i) -> assertThat(reply.copyContent()).isEqualTo(values.get((int) i))),
              Thread.ofPlatform()::start);
      List<Rule> rules = new ArrayList<>();
      while (!echoes.isDone()) {
        Direction direction = List.of(Direction.values()).get(random.nextInt(3));
        rules.add(
            switch (random.nextInt(4)) {
              case 0 -> Rules.partition(direction, 1);
              case 1 -> Rules.bandwidth(direction, 1, 5_000_000);
              case 2 -> Rules.fragment(direction, 1, 1 + random.nextInt(900), Duration.ZERO);
              default ->
                  Rules.latency(direction, 1, Duration.ofMillis(2), Duration.ofMillis(2), Set.of());
            });
        proxy.add(rules.getLast());
        LockSupport.parkNanos(1_000_000);
        if (rules.size() > 2) {
          proxy.remove(rules.remove(random.nextInt(3)));
        }
      }
      echoes.join();
    }
  }

  @Test
  void limitsTheBandwidthOfAllConnectionsTogether() {
    open(false);
    direct.call("SET", "k", "v".repeat(50_000));
    try (Session one = connect();
        Session two = connect()) {
      proxy.add(Rules.bandwidth(Direction.REPLIES, 1, 250_000));
      long startNanos = System.nanoTime();
      one.send(new RespWriter().command("GET", "k"));

      assertThat(two.call("GET", "k").length()).isEqualTo(50_000);
      assertThat(one.receive().length()).isEqualTo(50_000);
      assertThat(System.nanoTime() - startNanos).isGreaterThan(390_000_000);
    }
  }

  @Test
  void fragmentsArriveApart() throws IOException {
    open(false);
    Rule fragment = Rules.fragment(Direction.REPLIES, 1, 3, Duration.ofMinutes(1));
    proxy.add(fragment);
    try (Socket client = socket()) {
      client.getOutputStream().write("PING\r\n".getBytes(US_ASCII));

      assertThat(client.getInputStream().read(new byte[64])).isEqualTo(3);
      proxy.remove(fragment);
      assertThat(client.getInputStream().readNBytes(4)).asString(US_ASCII).isEqualTo("NG\r\n");
    }
  }

  @Test
  void aShareIsAShareOfTheOpenConnections() {
    open(false);
    List<Session> clients = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      clients.add(connect());
    }

    proxy.add(Rules.reset(0.3));

    assertThat(clients).filteredOn(FaultProxyTest::answers).hasSize(7);
    clients.forEach(Session::close);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDroppedReplyLeavesItsWriteApplied(boolean byCommand) {
    open(byCommand);
    try (Session client = connect()) {
      proxy.add(Rules.dropReply(1, byCommand ? Set.of("INCR") : Set.of()));
      if (byCommand) {
        assertThat(client.call("PING").text()).isEqualTo("PONG");
      }

      assertThatThrownBy(() -> client.call("INCR", "n")).hasMessageContaining("broke off");
      assertThat(direct.call("GET", "n").text()).isEqualTo("1");
    }
  }

  @Test
  void anErrorKeepsItsPlaceInAPipelineAndAbortsATransaction() {
    open(true);
    try (Session client = connect()) {
      proxy.add(Rules.commandError(1, Set.of("SET"), 1, "READONLY not now"));

      assertThat(exchange(client, "INCR n", "set k " + "v".repeat(5_000), "INCR n", "EXISTS k"))
          .containsExactly("1", "READONLY not now", "2", "0");
      assertThat(exchange(client, "MULTI", "INCR n", "SET k v", "EXEC", "GET n"))
          .map(reply -> reply.split(" ", 2)[0])
          .containsExactly("OK", "QUEUED", "READONLY", "EXECABORT", "2");
    }
  }

  @Test
  void aFailedExecEndsItsTransaction() {
    open(true);
    try (Session client = connect()) {
      proxy.add(Rules.commandError(1, Set.of("EXEC"), 1, "ERR no"));

      assertThat(exchange(client, "MULTI", "INCR n", "EXEC", "INCR n"))
          .containsExactly("OK", "QUEUED", "ERR no", "1");
    }
  }

  @Test
  void delaysOnlyTheChosenCommands() {
    open(true);
    try (Session reader = connect();
        Session writer = connect()) {
      Rule slowWrites = Rules.latency(Direction.REQUESTS, 1, HOUR, Duration.ZERO, Set.of("SET"));
      proxy.add(slowWrites);
      writer.send(new RespWriter().command("set", "k", "v"));
      await(() -> proxy.heldBytes() > 0);

      assertThat(reader.call("GET", "k").isNull()).isTrue();
      proxy.remove(slowWrites);
      assertThat(writer.receive().text()).isEqualTo("OK");
    }
  }

  @Test
  void aClientThatHasFinishedSendingStillGetsItsReplies() throws IOException {
    open(true);
    proxy.add(latency(Direction.BOTH, Duration.ofMillis(50)));
    try (Socket client = socket()) {
      client.getOutputStream().write("\r\nPING\r\necho hi\n".getBytes(US_ASCII));
      client.shutdownOutput();

      assertThat(client.getInputStream().readAllBytes())
          .asString(US_ASCII)
          .isEqualTo("+PONG\r\n$2\r\nhi\r\n");
    }
  }

  @Test
  void pushesBackOnASenderInsteadOfBufferingWithoutBound() throws Exception {
    long total = 96L << 20;
    try (ServerSocket sink = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      open(sink.getLocalPort(), false);
      Rule partition = Rules.partition(Direction.REQUESTS, 1);
      proxy.add(partition);
      AtomicLong sent = new AtomicLong();
      Thread sender =
          Thread.ofPlatform()
              .start(() -> {
                try (Socket client = socket()) {
                  for (byte[] block = new byte[1 << 16];
                      sent.get() < total;
                      sent.addAndGet(block.length)) {
                    client.getOutputStream().write(block);
                  }
                } catch (IOException e) {
                  sent.set(-1);
                }
              });
      await(() -> proxy.heldBytes() >= 16 << 20);

      assertThat(sender.join(Duration.ofMillis(300))).isFalse();
      assertThat(proxy.heldBytes()).isLessThan(18 << 20);
      proxy.remove(partition);
      try (Socket server = sink.accept()) {
        assertThat(server.getInputStream().transferTo(OutputStream.nullOutputStream()))
            .isEqualTo(total);
      }
    }
  }

  @Test
  void deliversAllThatAServerSentBeforeItClosed() throws Exception {
    byte[] farewell = new byte[20 << 20];
    try (ServerSocket source = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      open(source.getLocalPort(), false);
      proxy.add(Rules.bandwidth(Direction.REPLIES, 1, 100 << 20));
      try (Socket client = socket()) {
        CompletableFuture<Void> sent =
            CompletableFuture.runAsync(
                () -> {
                  try (Socket server = source.accept()) {
                    server.getOutputStream().write(farewell);
                  } catch (IOException e) {
                    throw new UncheckedIOException(e);
                  }
                },
                Thread.ofPlatform()::start);

        assertThat(client.getInputStream().transferTo(OutputStream.nullOutputStream()))
            .isEqualTo(farewell.length);
        sent.get();
      }
    }
  }

  @Test
  void refusesConnectionsWhileTheServerDoes() throws IOException {
    int port = RealServer.freePort();
    open(port, false);

    await(() -> !accepts());
    try (ServerSocket _ = new ServerSocket(port, 50, InetAddress.getLoopbackAddress())) {
      await(this::accepts);
    }
  }

  private void open(boolean readsCommands) {
    open(redis.port(), readsCommands);
  }

  private void open(int port, boolean readsCommands) {
    proxy = new FaultProxy(readsCommands ? FaultProxy.Mode.COMMANDS : FaultProxy.Mode.BYTES, 1);
    address = proxy.open(new Endpoint.Tcp("127.0.0.1", 0), Endpoint.loopback(port));
  }

  private Session connect() {
    Session session =
        SocketSession.open(new Endpoint(address, null, Endpoint.Login.NONE), PATIENCE);
    session.call("PING");
    return session;
  }

  private Socket socket() throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), ((Endpoint.Tcp) address).port());
    socket.setSoTimeout((int) PATIENCE.toMillis());
    return socket;
  }

  private boolean accepts() {
    try (Socket _ = socket()) {
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private static boolean answers(Session session) {
    try {
      return !session.attempt("PING").isError();
    } catch (RunException e) {
      return false;
    }
  }

  private static List<String> exchange(Session session, String... commands) {
    List<String> replies = new ArrayList<>();
    session.pipeline(
        commands.length,
        (out, i) -> out.command((Object[]) commands[(int) i].split(" ", -1)),
        (reply, _) -> replies.add(reply.text()));
    return replies;
  }

  private static Rule latency(Direction direction, Duration delay) {
    return Rules.latency(direction, 1, delay, Duration.ZERO, Set.of());
  }

  private static void await(BooleanSupplier condition) {
    for (long start = System.nanoTime();
        !condition.getAsBoolean();
        LockSupport.parkNanos(2_000_000)) {
      assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(PATIENCE);
    }
  }
}
