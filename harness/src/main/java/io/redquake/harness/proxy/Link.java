package io.redquake.harness.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.DuplexChannel;
import io.netty.channel.socket.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/** A client's connection and the proxy's own connection to the server that belongs to it. */
final class Link {
  private static final byte TLS_HANDSHAKE = 0x16;

  /** A replica says this after at most a PING and an AUTH, each of which it waits on. */
  private static final String REPLICAS_WORD = "\r\nlistening-port\r\n";

  private static final int HANDSHAKE_READS = 4;

  final Gateway gateway;
  private final FaultProxy proxy;
  private final Channel client;
  private final Channel server;
  private final Pipe requests = new Pipe(this, Direction.REQUESTS);
  private final Pipe replies = new Pipe(this, Direction.REPLIES);
  private final List<Rule> rules = new ArrayList<>();
  private long reads;
  private boolean isReplica;
  private boolean droppingReplies;
  private boolean closed;

  Link(Gateway gateway, Channel client) {
    this.gateway = gateway;
    this.proxy = gateway.proxy;
    this.client = client;
    if (proxy.mode == FaultProxy.Mode.COMMANDS) {
      CommandFilter filter = new CommandFilter(requests, replies);
      requests.splitWith(filter.requests);
      replies.splitWith(filter.replies);
    }
    client.pipeline().addLast(requests);
    replies.flowInto(client);
    ChannelFuture connected = gateway.connect(replies);
    server = connected.channel();
    // Later, so that a failure at once finds this link whole and known to the proxy.
    client.eventLoop().execute(() -> connected.addListener(_ -> onConnected(connected)));
  }

  boolean hasSent() {
    return reads > 0;
  }

  /** Applies {@code rule} to this connection if its share has room among {@code open} ones. */
  void offer(Rule rule, int open) {
    boolean eligible =
        !closed && !has(rule) && (isReplica || proxy.mode != FaultProxy.Mode.REPLICATION);
    if (eligible && rule.chosen < Math.max(1, Math.round(rule.share * open))) {
      rule.chosen++;
      rules.add(rule);
      requests.add(rule);
      replies.add(rule);
    }
  }

  boolean has(Rule rule) {
    return rules.contains(rule);
  }

  void remove(Rule rule) {
    if (rules.remove(rule)) {
      rule.chosen--;
      requests.remove(rule);
      replies.remove(rule);
    }
  }

  /** Breaks both connections, and returns false if they were closed already. */
  boolean reset() {
    boolean wasOpen = !closed && client.isOpen();
    forget();
    abort(client);
    abort(server);
    return wasOpen;
  }

  /** Breaks the client's connection when a reply comes, and returns false if that is so already. */
  boolean dropReplies() {
    boolean first = !droppingReplies;
    droppingReplies = true;
    return first;
  }

  /** Returns whether bytes that have just arrived are to be passed on. */
  boolean onArrival(Direction half, ByteBuf bytes) {
    if (half == Direction.REQUESTS) {
      if (reads == 0 && bytes.isReadable() && bytes.getByte(bytes.readerIndex()) == TLS_HANDSHAKE) {
        // It has no commands to read, and waiting for the end of one would stall it.
        requests.splitWith(null);
        replies.splitWith(null);
      }
      if (reads++ < HANDSHAKE_READS
          && proxy.mode == FaultProxy.Mode.REPLICATION
          && bytes.toString(ISO_8859_1).contains(REPLICAS_WORD)) {
        isReplica = true;
        proxy.offerRules(this);
      }
    } else if (droppingReplies) {
      // The server's side closes in good order, after every request that was read.
      abort(client);
      return false;
    }
    return true;
  }

  /** One side has ended, and all that it sent has been written to the other. */
  void onDrained(Direction half) {
    if (half == Direction.REPLIES) {
      var _ = client.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    } else {
      var _ =
          server
              .writeAndFlush(Unpooled.EMPTY_BUFFER)
              .addListener(_ -> {
                var _ = ((DuplexChannel) server).shutdownOutput();
              });
    }
  }

  void onClosed() {
    if (isReplica) {
      // What was held stands for the primary's own buffers, which go with it.
      var _ = reset();
    } else if (!client.isOpen() && !server.isOpen()) {
      forget();
    }
  }

  Pipe opposite(Pipe pipe) {
    return pipe.equals(requests) ? replies : requests;
  }

  double draw() {
    return proxy.draw();
  }

  void account(long bytes) {
    proxy.account(bytes);
  }

  boolean proxyHasRoom() {
    return proxy.hasRoom();
  }

  private void onConnected(ChannelFuture connected) {
    if (connected.isSuccess()) {
      requests.flowInto(server);
    } else if (!closed) {
      var _ = reset();
      gateway.onConnectFailure(connected.cause());
    }
  }

  private void forget() {
    if (!closed) {
      closed = true;
      rules.forEach(rule -> rule.chosen--);
      rules.clear();
      for (Pipe pipe : List.of(requests, replies)) {
        pipe.discard();
        pipe.forgetRules();
      }
      gateway.links.remove(this);
    }
  }

  private static void abort(Channel channel) {
    if (channel instanceof SocketChannel && channel.isActive()) {
      channel.config().setOption(ChannelOption.SO_LINGER, 0);
    }
    if (channel.isRegistered()) {
      var _ = channel.close();
    }
  }
}
