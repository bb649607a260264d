package io.redquake.server.net;

import io.redquake.server.base.Log;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Stats;
import java.io.IOException;
import java.net.InetAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** Takes new connections, or turns them away with the reason. */
final class Acceptor {
  private static final int MAX_ACCEPTS_PER_TURN = 1_000;
  private static final int MAX_KEEPALIVE_SECONDS = Short.MAX_VALUE;
  private static final String PROTECTED_MODE =
      "-DENIED Redis is running in protected mode: no password is set, so only connections over"
          + " loopback are accepted. Set requirepass or, on a network that you trust, set"
          + " protected-mode to no.\r\n";

  private final Network network;
  private final NetSettings settings;
  private final Stats stats;
  private final Log log;

  Acceptor(Network network, Stats stats, Log log) {
    this.network = network;
    this.stats = stats;
    this.log = log;
    settings = network.settings();
  }

  void accept(SelectionKey listener) {
    try {
      for (int i = 0; i < MAX_ACCEPTS_PER_TURN; i++) {
        SocketChannel channel = ((ServerSocketChannel) listener.channel()).accept();
        if (channel == null) {
          return;
        }
        admit(channel, listener.selector());
      }
    } catch (IOException e) {
      log.warning("Accepting a connection failed: " + e.getMessage());
      // Out of descriptors the listener would be ready for ever; Network.tidy resumes it.
      listener.interestOps(0);
    }
  }

  /** The error for a connection from {@code remote}, or null to take it. */
  @Nullable String refusal(InetAddress remote) {
    if (network.clients.size() >= settings.maxClients.get()) {
      return "-ERR max number of clients reached\r\n";
    }
    boolean isProtected = settings.protectedMode.get() && network.clients.password().isEmpty();
    return isProtected && !remote.isLoopbackAddress() ? PROTECTED_MODE : null;
  }

  private void admit(SocketChannel channel, Selector selector) throws IOException {
    try {
      channel.configureBlocking(false);
      boolean tcp = channel.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY);
      String refusal =
          refusal(tcp ? channel.socket().getInetAddress() : InetAddress.getLoopbackAddress());
      if (refusal != null) {
        stats.rejectedConnections++;
        channel.write(ByteBuffer.wrap(Slice.of(refusal).bytes()));
        channel.close();
        return;
      }
      if (tcp) {
        setTcpOptions(channel);
      }
      SelectionKey key = channel.register(selector, SelectionKey.OP_READ);
      key.attach(new Connection(network, channel, key));
    } catch (IOException | OutOfMemoryError goneAlready) {
      channel.close();
    }
  }

  private void setTcpOptions(SocketChannel channel) throws IOException {
    int idleSeconds = Math.min(settings.keepAliveSeconds.get(), MAX_KEEPALIVE_SECONDS);
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    channel.setOption(StandardSocketOptions.SO_KEEPALIVE, idleSeconds > 0);
    if (idleSeconds > 0
        && channel.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
      channel.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, idleSeconds);
    }
  }
}
