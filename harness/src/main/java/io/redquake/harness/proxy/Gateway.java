package io.redquake.harness.proxy;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.Sockets;
import java.net.ConnectException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The proxy's way to one server. While the server refuses connections, so does this. */
final class Gateway {
  private static final Duration CONNECT_LIMIT = Duration.ofSeconds(10);
  private static final long PROBE_MILLIS = 10;

  final FaultProxy proxy;
  final Set<Link> links = new LinkedHashSet<>();
  private final EventLoop loop;
  private final Endpoint upstream;
  private final Listener listener;
  private boolean upstreamRefuses;
  private boolean ruleRefuses;

  Gateway(FaultProxy proxy, EventLoop loop, Endpoint.Address listen, Endpoint upstream) {
    this.proxy = proxy;
    this.loop = loop;
    this.upstream = upstream;
    this.listener = new Listener(loop, listen, this::accept);
  }

  Endpoint.Address address() {
    return listener.address();
  }

  Endpoint.Address server() {
    return upstream.address();
  }

  boolean speaksTls() {
    return upstream.tls() != null;
  }

  void setRefusing(boolean refusing) {
    ruleRefuses = refusing;
    updateListening();
  }

  ChannelFuture connect(ChannelHandler handler) {
    return Sockets.connect(loop, upstream, CONNECT_LIMIT, handler);
  }

  /**
   * A client that could connect would send, and not learn whether the server got it. So this
   * listens again only when the server does.
   */
  void onConnectFailure(Throwable cause) {
    if (!upstreamRefuses && cause instanceof ConnectException) {
      upstreamRefuses = true;
      updateListening();
      probeUpstream();
    }
  }

  private void accept(Channel client) {
    Link link = new Link(this, client);
    links.add(link);
    proxy.offerRules(link);
  }

  private void probeUpstream() {
    Endpoint plain = new Endpoint(upstream.address(), null, Endpoint.Login.NONE);
    ChannelFuture probe =
        Sockets.connect(loop, plain, CONNECT_LIMIT, new ChannelInboundHandlerAdapter());
    probe.addListener(_ -> {
      if (probe.isSuccess()) {
        var _ = probe.channel().close();
        upstreamRefuses = false;
        updateListening();
      } else if (!loop.isShuttingDown()) {
        var _ = loop.schedule(this::probeUpstream, PROBE_MILLIS, TimeUnit.MILLISECONDS);
      }
    });
  }

  private void updateListening() {
    listener.setListening(!upstreamRefuses && !ruleRefuses);
  }
}
