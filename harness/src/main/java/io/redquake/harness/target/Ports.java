package io.redquake.harness.target;

import io.redquake.workloads.api.RunException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Loopback ports for what Redquake starts. */
public final class Ports {
  public static final String LOOPBACK = "127.0.0.1";

  private Ports() {}

  /** The port that the scenario asks for, or any. */
  static int free(ServerConfig config) {
    return free(config.value("port").map(Integer::parseInt).orElse(0));
  }

  /** As {@code wanted} if nothing listens on it just now; 0 is any port. */
  public static int free(int wanted) {
    try (ServerSocket socket = new ServerSocket(wanted, 1, InetAddress.ofLiteral(LOOPBACK))) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new RunException("The server cannot have port " + wanted + ": " + e.getMessage(), e);
    }
  }
}
