package io.redquake.harness.load;

import io.redquake.harness.client.Endpoint;
import io.redquake.workloads.api.Actor;

/** Where the load goes. */
public abstract class Destination implements AutoCloseable {
  Destination() {}

  /** One server, or a client library that finds its own way. */
  public static Destination of(Endpoint endpoint) {
    return of(endpoint, true);
  }

  /** Without {@code reuse}, each socket carries one pipeline of operations and is then closed. */
  public static Destination of(Endpoint endpoint, boolean reuse) {
    return new Destination() {
      @Override
      Connection newConnection(LoadThread thread, int number, Actor[] actors) {
        return reuse
            ? new DirectConnection(thread, endpoint, actors)
            : new SingleUseConnection(thread, endpoint, actors);
      }
    };
  }

  @Override
  public void close() {}

  /** {@code number} counts the thread's connections. */
  abstract Connection newConnection(LoadThread thread, int number, Actor[] actors);
}
