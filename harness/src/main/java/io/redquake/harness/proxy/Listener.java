package io.redquake.harness.proxy;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.Sockets;
import io.redquake.workloads.api.RunException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The proxy's listening socket, which is closed to refuse connections and then opened again. */
final class Listener {
  private static final long RETRY_MILLIS = 20;

  private final EventLoop loop;
  private final ServerBootstrap bootstrap;
  private final SocketAddress bound;
  private final Endpoint.Address address;
  private @Nullable Channel channel;
  private boolean wanted = true;

  /** Binds, and waits for that. Port 0 is any free port. */
  Listener(EventLoop loop, Endpoint.Address wish, Consumer<Channel> onAccept) {
    this.loop = loop;
    bootstrap =
        new ServerBootstrap()
            .group(loop)
            .channel(Sockets.serverChannel(wish))
            .childOption(ChannelOption.AUTO_READ, false)
            // Without epoll, a Unix socket lacks this option. Null leaves it unset.
            .childOption(
                ChannelOption.ALLOW_HALF_CLOSURE, wish instanceof Endpoint.Tcp ? true : null)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel client) {
                    onAccept.accept(client);
                  }
                });
    SocketAddress wished =
        wish instanceof Endpoint.Tcp tcp
            ? new InetSocketAddress(tcp.host(), tcp.port())
            : Sockets.socketAddress(wish);
    ChannelFuture binding = bootstrap.bind(wished).awaitUninterruptibly();
    if (!binding.isSuccess()) {
      throw new RunException("Cannot listen on " + wish + ": " + Sockets.describe(binding.cause()));
    }
    channel = binding.channel();
    bound = binding.channel().localAddress();
    address =
        wish instanceof Endpoint.Tcp tcp && bound instanceof InetSocketAddress inet
            ? new Endpoint.Tcp(tcp.host(), inet.getPort())
            : wish;
  }

  Endpoint.Address address() {
    return address;
  }

  /** Only on the loop. */
  void setListening(boolean listening) {
    wanted = listening;
    if (!listening && channel != null) {
      var _ = channel.close();
      channel = null;
    } else if (listening && channel == null) {
      ChannelFuture binding = bootstrap.bind(bound);
      channel = binding.channel();
      binding.addListener(_ -> retryIfFailed(binding));
    }
  }

  /** Something else may hold the port for a moment. */
  private void retryIfFailed(ChannelFuture binding) {
    if (!binding.isSuccess() && binding.channel().equals(channel)) {
      channel = null;
      var _ = loop.schedule(() -> setListening(wanted), RETRY_MILLIS, TimeUnit.MILLISECONDS);
    }
  }
}
