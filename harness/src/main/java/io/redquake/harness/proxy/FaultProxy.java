package io.redquake.harness.proxy;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.Sockets;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/**
 * A TCP proxy for one server, on one thread, to which {@link Rule}s are added and from which they
 * are removed. While the server refuses connections, so does the proxy.
 */
public final class FaultProxy implements AutoCloseable {
  /** Over all connections. Each may still hold one read's worth beyond it. */
  private static final long MAX_HELD_BYTES = 128L << 20;

  private static final Duration CONNECT_LIMIT = Duration.ofSeconds(10);
  private static final long PROBE_MILLIS = 10;

  private final EventLoopGroup group =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("redquake-proxy", true), Sockets.ioHandlers());
  private final EventLoop loop = group.next();
  private final Endpoint upstream;
  private final boolean readsCommands;
  private final SplittableRandom random;
  private final Set<Link> links = new LinkedHashSet<>();
  private final List<Rule> rules = new ArrayList<>();
  private final Listener listener;
  private long heldBytes;
  private boolean upstreamRefuses;

  /**
   * Starts listening.
   *
   * @param upstream if it has TLS, the proxy speaks that to the server and plain text to clients;
   *     its login is not used
   * @param readsCommands whether any rule will name commands, which must be known from the first
   *     byte of each connection
   */
  public FaultProxy(Endpoint.Address listen, Endpoint upstream, boolean readsCommands, long seed) {
    this.upstream = upstream;
    this.readsCommands = readsCommands;
    this.random = new SplittableRandom(seed);
    try {
      this.listener = new Listener(loop, listen, this::accept);
    } catch (RuntimeException e) {
      var _ = group.shutdownGracefully(0, 0, TimeUnit.SECONDS);
      throw e;
    }
  }

  /** Where it listens. */
  public Endpoint.Address address() {
    return listener.address();
  }

  /** Returns once the rule is in force. */
  public void add(Rule rule) {
    onLoop(() -> {
      rules.add(rule);
      updateListening();
      List<Link> open = List.copyOf(links);
      // Those that have sent something first: an idle connection shows no effect.
      open.stream().filter(Link::hasSent).forEach(link -> link.offer(rule, open.size()));
      open.stream().filter(link -> !link.hasSent()).forEach(l -> l.offer(rule, open.size()));
      open.stream().filter(link -> link.has(rule)).forEach(rule::onChosen);
    });
  }

  /** Returns once the rule has let go of every connection, and its counts are final. */
  public void remove(Rule rule) {
    onLoop(() -> {
      rules.remove(rule);
      List.copyOf(links).forEach(link -> link.remove(rule));
      updateListening();
    });
    // A listener's binding is queued behind the task above.
    onLoop(() -> {});
  }

  /** What waits in the proxy just now, with its bookkeeping. */
  public long heldBytes() {
    return loop.submit(() -> heldBytes).syncUninterruptibly().resultNow();
  }

  @Override
  public void close() {
    if (!loop.isShuttingDown()) {
      onLoop(() -> listener.setListening(false));
    }
    group.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  ChannelFuture connect(ChannelHandler handler) {
    return Sockets.connect(loop, upstream, CONNECT_LIMIT, handler);
  }

  /**
   * A client that could connect would send, and not learn whether the server got it. So the proxy
   * listens again only when the server does.
   */
  void onConnectFailure(Throwable cause) {
    if (!upstreamRefuses && cause instanceof ConnectException) {
      upstreamRefuses = true;
      updateListening();
      probeUpstream();
    }
  }

  void forget(Link link) {
    links.remove(link);
  }

  double draw() {
    return random.nextDouble();
  }

  void account(long bytes) {
    heldBytes += bytes;
  }

  boolean hasRoom() {
    return heldBytes < MAX_HELD_BYTES;
  }

  private void accept(Channel client) {
    Link link = new Link(this, client, readsCommands);
    links.add(link);
    rules.forEach(rule -> link.offer(rule, links.size()));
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
    listener.setListening(!upstreamRefuses && rules.stream().noneMatch(Rule::refusesConnections));
  }

  private void onLoop(Runnable task) {
    loop.submit(task).syncUninterruptibly();
  }
}
