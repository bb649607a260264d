package io.redquake.harness.fault;

import io.redquake.harness.target.Readiness;
import io.redquake.harness.target.StartedServer;
import io.redquake.harness.target.StartedServer.Signal;
import java.util.function.Consumer;

/**
 * Lets faults on a started server's process overlap: it is down while any fault holds it down, and
 * otherwise stopped while any fault holds it stopped.
 */
final class ServerControl {
  private final StartedServer server;
  private int holdingDown;
  private int holdingStopped;

  ServerControl(StartedServer server) {
    this.server = server;
  }

  long pid() {
    return server.pid().orElseThrow();
  }

  /** Runs {@code ending}, which leaves the server not alive. {@link #letUp} must follow. */
  void takeDown(Consumer<StartedServer> ending) {
    synchronized (server) {
      holdingDown++;
      if (holdingStopped > 0 && server.isAlive()) {
        server.signal(Signal.CONT);
      }
      ending.accept(server);
    }
  }

  void letUp() {
    synchronized (server) {
      if (--holdingDown == 0 && !server.isAlive()) {
        server.launch();
        if (holdingStopped > 0) {
          server.signal(Signal.STOP);
        }
      }
    }
  }

  /** Waits until the server serves, however long other faults keep it from that. */
  void awaitServing() {
    Readiness.await(server, () -> holdingDown + holdingStopped > 0);
  }

  /** {@link #resume} must follow. */
  void suspend() {
    synchronized (server) {
      if (++holdingStopped == 1 && server.isAlive()) {
        server.signal(Signal.STOP);
      }
    }
  }

  void resume() {
    synchronized (server) {
      if (--holdingStopped == 0 && server.isAlive()) {
        server.signal(Signal.CONT);
      }
    }
  }
}
