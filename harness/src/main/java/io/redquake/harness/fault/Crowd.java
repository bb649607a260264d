package io.redquake.harness.fault;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.Sockets;
import io.redquake.harness.target.Polling;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Many connections that log in, send the same commands, and read only their first bytes. */
final class Crowd implements AutoCloseable {
  private static final Duration CONNECT_LIMIT = Duration.ofSeconds(10);
  private static final Duration LEAVING_LIMIT = Duration.ofSeconds(10);
  private static final Pattern OUTPUT_MEMORY = Pattern.compile(" omem=([0-9]+)");

  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("redquake-crowd", true), Sockets.ioHandlers());
  private final String name;
  private final AtomicInteger served = new AtomicInteger();
  private final AtomicInteger refused = new AtomicInteger();
  private final AtomicInteger cutOff = new AtomicInteger();
  private final AtomicInteger unconnected = new AtomicInteger();

  /** Starts connecting, and returns at once. */
  Crowd(Episode episode, int size, Consumer<RespWriter> commands) {
    name = "redquake-" + episode.kind() + "-" + Long.toHexString(System.nanoTime());
    Endpoint server = episode.node();
    RespWriter request = new RespWriter();
    var _ = server.login().write(request);
    commands.accept(request.command("CLIENT", "SETNAME", name));
    byte[] bytes = request.toByteArray();
    for (int i = 0; i < size; i++) {
      loop.execute(() ->
          Sockets.connect(loop, server, CONNECT_LIMIT, new Member(bytes))
              .addListener(connected -> unconnected.addAndGet(connected.isSuccess() ? 0 : 1)));
    }
  }

  /** Those that got an answer other than an error. */
  int served() {
    return served.get();
  }

  /** Those whose first answer was an error or the end of the connection. */
  int rejected() {
    return refused.get() + cutOff.get();
  }

  /** Those that the server took, even if it then closed them without an answer. */
  int admitted() {
    return served.get() + cutOff.get();
  }

  int unconnected() {
    return unconnected.get();
  }

  /** Gives a fault that was cut short, or a slow machine, a moment to show its effect. */
  void awaitFirstAnswer() {
    var _ = Polling.eventually(CONNECT_LIMIT, () -> served() + rejected() + unconnected() > 0);
  }

  /** The bytes of replies that the server holds for each member that it lists. */
  List<Long> outputMemory(Session session) {
    return session
        .attempt("CLIENT", "LIST")
        .text()
        .lines()
        .filter(line -> line.contains(" name=" + name + " "))
        .map(OUTPUT_MEMORY::matcher)
        .map(Crowd::bytes)
        .toList();
  }

  /** Closes the connections, and takes their absence from CLIENT LIST as the proof of healing. */
  void leave(Episode episode) {
    close();
    episode.end();
    try (Session session = episode.connectToHeal()) {
      boolean gone = Polling.eventually(LEAVING_LIMIT, () -> outputMemory(session).isEmpty());
      episode.healing(
          gone, "the server lists " + (gone ? "none of them now" : "some of them still"));
    }
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  private static long bytes(Matcher field) {
    return field.find() ? Long.parseLong(field.group(1)) : 0;
  }

  private final class Member extends SimpleChannelInboundHandler<ByteBuf> {
    private final byte[] request;
    private boolean answered;

    Member(byte[] request) {
      this.request = request;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
      var _ = context.writeAndFlush(Unpooled.wrappedBuffer(request));
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf reply) {
      context.channel().config().setAutoRead(false);
      if (!answered && reply.isReadable()) {
        answered = true;
        (reply.readByte() == '-' ? refused : served).incrementAndGet();
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      cutOff.addAndGet(answered ? 0 : 1);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      var _ = context.close();
    }
  }
}
