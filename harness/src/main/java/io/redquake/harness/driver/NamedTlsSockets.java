package io.redquake.harness.driver;

import io.netty.handler.ssl.JdkSslContext;
import io.redquake.harness.client.Tls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.ssl.SSLSocketFactory;

/**
 * Secures connected sockets under the server's own name. Jedis would check the certificate against
 * the address that it dials, which may be the fault proxy's.
 */
final class NamedTlsSockets extends SSLSocketFactory {
  private final Tls tls;
  private final SSLSocketFactory sockets;

  NamedTlsSockets(Tls tls) {
    this.tls = tls;
    sockets = ((JdkSslContext) tls.context()).context().getSocketFactory();
  }

  @Override
  public Socket createSocket(Socket plain, String host, int port, boolean autoClose)
      throws IOException {
    return sockets.createSocket(plain, tls.serverName(), tls.port(), autoClose);
  }

  @Override
  public String[] getDefaultCipherSuites() {
    return sockets.getDefaultCipherSuites();
  }

  @Override
  public String[] getSupportedCipherSuites() {
    return sockets.getSupportedCipherSuites();
  }

  @Override
  public Socket createSocket(String host, int port) {
    throw doesNotDial();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort) {
    throw doesNotDial();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) {
    throw doesNotDial();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
    throw doesNotDial();
  }

  private static UnsupportedOperationException doesNotDial() {
    return new UnsupportedOperationException("Only a connected socket can be secured");
  }
}
