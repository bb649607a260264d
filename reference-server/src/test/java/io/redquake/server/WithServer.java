package io.redquake.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A fresh server for each test, with two clients. */
public abstract class WithServer {
  protected EmbeddedServer server;
  protected TestClient client;
  protected TestClient other;

  @BeforeEach
  void start() {
    server = EmbeddedServer.start();
    client = new TestClient(server.port());
    other = new TestClient(server.port());
  }

  @AfterEach
  void stop() {
    client.close();
    other.close();
    server.close();
  }

  protected void restart(String... options) {
    stop();
    server = EmbeddedServer.start(options);
    client = new TestClient(server.port());
    other = new TestClient(server.port());
  }

  /** Runs commands that must not fail, and returns the last reply. */
  protected Object run(String... commands) {
    Object reply = null;
    for (String command : commands) {
      reply = client.run(command);
      assertThat(String.valueOf(reply)).as(command).doesNotMatch("-[A-Z].*");
    }
    return reply;
  }

  public static void eventually(BooleanSupplier condition) {
    long deadline = System.nanoTime() + Duration.ofSeconds(60).toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("time left to wait").isPositive();
      LockSupport.parkNanos(5_000_000);
    }
  }

  protected static void assertClosed(TestClient connection) {
    assertThatThrownBy(connection::read)
        .isInstanceOf(UncheckedIOException.class)
        .cause()
        .isNotInstanceOf(SocketTimeoutException.class);
  }
}
