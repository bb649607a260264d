package io.redquake.harness.load;

import io.redquake.harness.client.Endpoint;
import io.redquake.workloads.api.Actor;

/** Where the load goes. */
public abstract class Destination implements AutoCloseable {
  Destination() {}

  /** One server, or a client library that finds its own way. */
  public static Destination of(Endpoint endpoint) {
    return new Destination() {
      @Override
      Connection newConnection(LoadThread thread, int number, Actor[] actors) {
        return new DirectConnection(thread, endpoint, actors);
      }
    };
  }

  @Override
  public void close() {}

  /** {@code number} counts the thread's connections. */
  abstract Connection newConnection(LoadThread thread, int number, Actor[] actors);
}
