package io.redquake.harness.fault;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.proxy.FaultProxy;
import io.redquake.harness.target.Guard;
import io.redquake.harness.target.Ports;
import io.redquake.workloads.api.RunException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The ways from the load to the nodes: straight, or through the proxy. */
final class Routes implements AutoCloseable {
  private final @Nullable FaultProxy proxy;
  private final boolean readsCommands;
  private final Map<Endpoint.Address, Endpoint.Address> entrances = new HashMap<>();
  private @Nullable Guard socketFolder;
  private boolean ownTraffic = true;

  private Routes(@Nullable FaultProxy proxy, boolean readsCommands) {
    this.proxy = proxy;
    this.readsCommands = readsCommands;
  }

  static Routes direct() {
    return new Routes(null, false);
  }

  static Routes throughProxy(boolean readsCommands, long seed) {
    FaultProxy.Mode mode = readsCommands ? FaultProxy.Mode.COMMANDS : FaultProxy.Mode.BYTES;
    return new Routes(new FaultProxy(mode, seed), readsCommands);
  }

  /** Opens the proxy to somebody else's clients, for whose server Redquake has no login. */
  synchronized void openToOthers(Endpoint.Tcp listen, Endpoint server) {
    ownTraffic = false;
    entrances.put(server.address(), proxy().open(listen, server));
  }

  synchronized boolean isOwnTraffic() {
    return ownTraffic;
  }

  boolean hasProxy() {
    return proxy != null;
  }

  FaultProxy proxy() {
    return Objects.requireNonNull(proxy);
  }

  /** What to dial for {@code node}. */
  synchronized Endpoint to(Endpoint node) {
    if (proxy == null) {
      return node;
    }
    // Otherwise TLS passes through, and the load itself checks the server's certificate.
    boolean endsTls = readsCommands && node.tls() != null;
    Endpoint.Address entrance =
        entrances.computeIfAbsent(
            node.address(),
            address ->
                proxy()
                    .open(
                        // A port would lend every user of this machine our certificate or our
                        // socket.
                        endsTls || address instanceof Endpoint.Unix
                            ? privateSocket()
                            : new Endpoint.Tcp(Ports.LOOPBACK, 0),
                        new Endpoint(address, endsTls ? node.tls() : null, Endpoint.Login.NONE)));
    return new Endpoint(entrance, endsTls ? null : node.tls(), node.login());
  }

  @Override
  public synchronized void close() {
    if (proxy != null) {
      proxy.close();
    }
    if (socketFolder != null) {
      socketFolder.close();
    }
  }

  private Endpoint.Unix privateSocket() {
    try {
      if (socketFolder == null) {
        socketFolder = new Guard(List.of());
      }
      return new Endpoint.Unix(socketFolder.folder().resolve("" + entrances.size()).toString());
    } catch (IOException e) {
      throw new RunException("Cannot make a folder for the proxy's socket: " + e.getMessage(), e);
    }
  }
}
