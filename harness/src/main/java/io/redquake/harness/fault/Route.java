package io.redquake.harness.fault;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.proxy.FaultProxy;
import io.redquake.harness.target.Guard;
import io.redquake.workloads.api.RunException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The way from the load to the server.
 *
 * @param socketFolder where the proxy listens, if on a Unix socket
 * @param ownTraffic false if the traffic is somebody else's, and so Redquake has no login
 */
record Route(
    Endpoint endpoint,
    @Nullable FaultProxy proxy,
    @Nullable Guard socketFolder,
    boolean ownTraffic) {
  private static final Endpoint.Tcp ANY_LOOPBACK_PORT = new Endpoint.Tcp("127.0.0.1", 0);

  static Route direct(Endpoint server) {
    return new Route(server, null, null, true);
  }

  static Route throughProxy(Endpoint server, boolean readsCommands, long seed) {
    boolean endsTls = readsCommands && server.tls() != null;
    if (!endsTls && server.address() instanceof Endpoint.Tcp) {
      // TLS passes through, and the load itself checks the server's certificate.
      Endpoint bytesOnly = new Endpoint(server.address(), null, Endpoint.Login.NONE);
      FaultProxy proxy = new FaultProxy(ANY_LOOPBACK_PORT, bytesOnly, readsCommands, seed);
      return new Route(server.via(proxy.address()), proxy, null, true);
    }
    // A port would lend every user of this machine our client certificate or our right to a socket.
    try {
      Guard folder = new Guard(List.of());
      Endpoint.Unix socket = new Endpoint.Unix(folder.folder().resolve("proxy").toString());
      FaultProxy proxy = new FaultProxy(socket, server, readsCommands, seed);
      return new Route(new Endpoint(socket, null, server.login()), proxy, folder, true);
    } catch (IOException e) {
      throw new RunException("Cannot make a folder for the proxy's socket: " + e.getMessage(), e);
    }
  }

  static Route forOthers(Endpoint.Tcp listen, Endpoint server, boolean readsCommands, long seed) {
    FaultProxy proxy = new FaultProxy(listen, server, readsCommands, seed);
    return new Route(new Endpoint(proxy.address(), null, Endpoint.Login.NONE), proxy, null, false);
  }

  void close() {
    if (proxy != null) {
      proxy.close();
    }
    if (socketFolder != null) {
      socketFolder.close();
    }
  }
}
