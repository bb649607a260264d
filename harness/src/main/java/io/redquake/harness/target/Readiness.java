package io.redquake.harness.target;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Units;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for a server to serve. */
public final class Readiness {
  /** For a server that says nothing. One that says LOADING is making progress, and has longer. */
  private static final Duration SILENCE_LIMIT = Duration.ofSeconds(60);

  private static final Duration LOADING_LIMIT = Duration.ofMinutes(30);
  private static final Duration REPLY_LIMIT = Duration.ofSeconds(2);

  /** What a server makes of a PING. */
  public enum State {
    SERVING,
    LOADING,
    UNAVAILABLE
  }

  private Readiness() {}

  public static State of(Endpoint endpoint) {
    try (Session session = SocketSession.open(endpoint, REPLY_LIMIT)) {
      ReplyReader reply = session.attempt("PING");
      String error = reply.isError() ? reply.text() : "";
      if (error.startsWith("LOADING")) {
        return State.LOADING;
      }
      return error.startsWith("BUSY") ? State.UNAVAILABLE : State.SERVING;
    } catch (RunException e) {
      // A refused login is an answer, and its first user will report it.
      boolean answered =
          String.valueOf(e.getMessage()).matches("(?s).* refused (the login|HELLO).*");
      return answered ? State.SERVING : State.UNAVAILABLE;
    }
  }

  /**
   * Waits through LOADING. A server that ends or stays silent is reported with its own log.
   *
   * @param excused whether something keeps it from serving on purpose; asked with the server locked
   */
  public static void await(StartedServer server, BooleanSupplier excused) {
    long startNanos = System.nanoTime();
    long heardNanos = startNanos;
    for (State state = of(server.endpoint());
        state != State.SERVING;
        state = of(server.endpoint())) {
      long now = System.nanoTime();
      heardNanos = state == State.LOADING ? now : heardNanos;
      synchronized (server) {
        if (excused.getAsBoolean()) {
          startNanos = now;
          heardNanos = now;
        } else if (!server.isAlive()) {
          throw failure(
              server, "ended with status " + server.exitStatus() + " instead of starting");
        }
      }
      if (now - heardNanos > SILENCE_LIMIT.toNanos()) {
        throw failure(server, "did not answer within " + Units.print(SILENCE_LIMIT));
      }
      if (now - startNanos > LOADING_LIMIT.toNanos()) {
        throw failure(server, "was still loading after " + Units.print(LOADING_LIMIT));
      }
      if (Thread.currentThread().isInterrupted()) {
        throw new RunException("Interrupted while the server was starting");
      }
      LockSupport.parkNanos(Polling.PERIOD_NANOS);
    }
  }

  static RunException failure(StartedServer server, String what) {
    String log = server.logTail();
    return new RunException(
        "The server "
            + what
            + (log.isEmpty()
                ? ". Its log is empty."
                : ". Its log ends:\n" + log.indent(2).stripTrailing()));
  }
}
