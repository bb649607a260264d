package io.redquake.harness.target;

import io.redquake.workloads.api.RunException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Loopback ports for started servers. */
final class Ports {
  static final String LOOPBACK = "127.0.0.1";

  private Ports() {}

  /** The port that the scenario asks for, or any. Nothing listens on it just now. */
  static int free(ServerConfig config) {
    int wanted = config.value("port").map(Integer::parseInt).orElse(0);
    try (ServerSocket socket = new ServerSocket(wanted, 1, InetAddress.ofLiteral(LOOPBACK))) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new RunException("The server cannot have port " + wanted + ": " + e.getMessage(), e);
    }
  }
}
