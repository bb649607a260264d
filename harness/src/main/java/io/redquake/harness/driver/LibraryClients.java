package io.redquake.harness.driver;

import io.redquake.harness.transport.Transport;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.function.Function;

/** A client library for the length of one run. */
record LibraryClients(Function<ClientTransport.Reporter, Caller> callers, AutoCloseable library)
    implements Driver.Clients {
  static final Type<Duration> TIME_LIMIT = Type.duration(Duration.ofMillis(1), Duration.ofHours(1));

  @Override
  public Transport open() {
    return new ClientTransport(callers);
  }

  @Override
  public void close() {
    try {
      library.close();
    } catch (Exception e) {
      throw new RunException("The client library did not shut down: " + e.getMessage(), e);
    }
  }
}
