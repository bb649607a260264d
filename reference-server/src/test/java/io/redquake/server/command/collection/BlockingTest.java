package io.redquake.server.command.collection;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BlockingTest {
  private final EmbeddedServer server = EmbeddedServer.start();
  private final List<TestClient> clients = new ArrayList<>();
  private final TestClient client = connect();

  @AfterEach
  void stop() {
    clients.forEach(TestClient::close);
    server.close();
  }

  @Test
  void waitersAreServedInOrderOfArrivalWhileElementsLast() {
    TestClient first = block("BLPOP other jobs 0");
    TestClient second = block("BLPOP jobs jobs 0");
    block("BLPOP jobs 0");
    assertThat(client.run("RPUSH jobs a b")).isEqualTo(2L);
    assertThat(first.read()).isEqualTo(List.of("jobs", "a"));
    assertThat(second.read()).isEqualTo(List.of("jobs", "b"));
    assertThat(client.info("blocked_clients")).isEqualTo("1");
    assertThat(client.info("total_blocking_keys")).isEqualTo("1");
  }

  @Test
  void aMoveWakesWhoeverWaitsForItsTarget() {
    TestClient last = block("BLMPOP 0 1 c RIGHT COUNT 5");
    TestClient middle = block("BRPOPLPUSH b c 0");
    TestClient first = block("BLMOVE a b LEFT LEFT 0");
    client.run("LPUSH a job");
    assertThat(first.read()).isEqualTo("job");
    assertThat(middle.read()).isEqualTo("job");
    assertThat(last.read()).isEqualTo(List.of("c", List.of("job")));
    assertThat(client.run("DBSIZE")).isEqualTo(0L);
  }

  @Test
  void aWaiterSeesOnlyWhatATransactionLeaves() {
    TestClient waiter = block("BLPOP jobs 0");
    Stream.of("MULTI", "RPUSH jobs gone", "DEL jobs", "RPUSH jobs kept", "EXEC")
        .forEach(client::run);
    assertThat(waiter.read()).isEqualTo(List.of("jobs", "kept"));
  }

  @Test
  void aWaiterForAnotherTypeIsPassedOver() {
    block("BLPOP key 0");
    TestClient scores = block("BZPOPMAX key 0");
    client.run("ZADD key 1 low 2 high");
    assertThat(scores.read()).isEqualTo(List.of("key", "high", "2"));
    assertThat(client.info("blocked_clients")).isEqualTo("1");
  }

  @Test
  void aClientThatHasLeftTakesNothing() {
    block("BLPOP jobs 1000").close();
    awaitBlocked(0);
    client.run("RPUSH jobs a");
    assertThat(client.run("LLEN jobs")).isEqualTo(1L);
    assertThat(client.info("clients_in_timeout_table")).isEqualTo("0");
  }

  @Test
  void requestsBehindATimeoutRunAfterIt() {
    client.sendRaw("BLPOP jobs 0.01\r\nRPUSH jobs a\r\n");
    assertThat(client.read()).isNull();
    assertThat(client.read()).isEqualTo(1L);
  }

  @Test
  void swappingDatabasesWakesWaiters() {
    TestClient waiter = block("BLPOP jobs 0");
    Stream.of("SELECT 1", "RPUSH jobs a", "SWAPDB 0 1").forEach(client::run);
    assertThat(waiter.read()).isEqualTo(List.of("jobs", "a"));
  }

  private TestClient block(String command) {
    int before = Integer.parseInt(client.info("blocked_clients"));
    TestClient waiter = connect();
    waiter.send((Object[]) command.split(" ", -1));
    awaitBlocked(before + 1);
    return waiter;
  }

  private void awaitBlocked(int count) {
    for (int tries = 0; !client.info("blocked_clients").equals("" + count); tries++) {
      assertThat(tries).isLessThan(30_000);
      LockSupport.parkNanos(1_000_000);
    }
  }

  private TestClient connect() {
    clients.add(new TestClient(server.port()));
    return clients.getLast();
  }
}
