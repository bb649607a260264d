package io.redquake.harness.client;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.time.Duration;

/** Netty's sockets: epoll, whose timers are finer than a millisecond, or else NIO. */
public final class Sockets {
  private static final boolean EPOLL = Epoll.isAvailable();

  private Sockets() {}

  public static IoHandlerFactory ioHandlers() {
    return EPOLL ? EpollIoHandler.newFactory() : NioIoHandler.newFactory();
  }

  public static Class<? extends ServerChannel> serverChannel(Endpoint.Address address) {
    if (address instanceof Endpoint.Unix) {
      return EPOLL ? EpollServerDomainSocketChannel.class : NioServerDomainSocketChannel.class;
    }
    return EPOLL ? EpollServerSocketChannel.class : NioServerSocketChannel.class;
  }

  /** Connects, with TLS in front of {@code handler} if the endpoint has it. It does not log in. */
  public static ChannelFuture connect(
      EventLoopGroup loop, Endpoint endpoint, Duration timeout, ChannelHandler handler) {
    return new Bootstrap()
        .group(loop)
        .channel(channelType(endpoint.address()))
        .option(
            ChannelOption.CONNECT_TIMEOUT_MILLIS,
            Math.clamp(timeout.toMillis(), 1, Integer.MAX_VALUE))
        .handler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                Tls tls = endpoint.tls();
                if (tls != null) {
                  channel.pipeline().addLast(tls.newHandler(channel.alloc()));
                }
                channel.pipeline().addLast(handler);
              }
            })
        .connect(socketAddress(endpoint.address()));
  }

  /** The innermost cause in a few words, such as "Connection refused". */
  public static String describe(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    String message = cause.getMessage();
    return message == null
        ? cause.getClass().getSimpleName()
        : message.replaceFirst("^\\w+\\(\\.\\.\\) failed[^:]*: ", "");
  }

  private static Class<? extends Channel> channelType(Endpoint.Address address) {
    if (address instanceof Endpoint.Unix) {
      return EPOLL ? EpollDomainSocketChannel.class : NioDomainSocketChannel.class;
    }
    return EPOLL ? EpollSocketChannel.class : NioSocketChannel.class;
  }

  public static SocketAddress socketAddress(Endpoint.Address address) {
    return switch (address) {
      case Endpoint.Tcp tcp -> InetSocketAddress.createUnresolved(tcp.host(), tcp.port());
      case Endpoint.Unix unix ->
          EPOLL ? new DomainSocketAddress(unix.path()) : UnixDomainSocketAddress.of(unix.path());
    };
  }
}
