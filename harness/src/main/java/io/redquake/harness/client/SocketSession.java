package io.redquake.harness.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyStream;
import io.redquake.protocol.resp.ReplyType;
import io.redquake.protocol.resp.RespException;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Units;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A {@link Session} on a socket. After any failure it is closed. */
public final class SocketSession implements Session {
  private static final EventLoopGroup LOOP =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("redquake-control", true), Sockets.ioHandlers());
  private static final int MAX_WAITING_CHUNKS = 256;

  private final Endpoint endpoint;
  private final Duration timeout;
  private final Channel channel;
  private final ReplyStream replies = new ReplyStream();

  /** Received bytes, and at last the {@code Throwable} that ended them. */
  private final BlockingQueue<Object> inbox = new LinkedBlockingQueue<>();

  private SocketSession(Endpoint endpoint, Duration timeout) {
    this.endpoint = endpoint;
    this.timeout = timeout;
    ChannelFuture connected =
        Sockets.connect(LOOP, endpoint, timeout, new Receiver(inbox)).awaitUninterruptibly();
    if (!connected.isSuccess()) {
      throw new RunException(
          "Cannot connect to " + endpoint + ": " + Sockets.describe(connected.cause()));
    }
    channel = connected.channel();
  }

  /**
   * Connects and logs in.
   *
   * @param timeout for connecting, and for each reply
   */
  public static SocketSession open(Endpoint endpoint, Duration timeout) {
    SocketSession session = new SocketSession(endpoint, timeout);
    RespWriter login = new RespWriter();
    Iterable<String> commands = endpoint.login().write(login);
    session.send(login);
    for (String command : commands) {
      ReplyReader reply = session.receive();
      if (reply.isError()) {
        throw session.failure(
            (command.equals("AUTH") ? "refused the login: " : "refused " + command + ": ")
                + endpoint.login().withoutPassword(reply.text()));
      }
    }
    return session;
  }

  @Override
  public void send(RespWriter commands) {
    ByteBuf bytes = channel.alloc().ioBuffer(commands.size());
    var _ = channel.writeAndFlush(bytes.writeBytes(commands.buffer(), 0, commands.size()));
  }

  @Override
  public ReplyReader receive() {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    try {
      do {
        while (!replies.advance()) {
          byte[] chunk = nextChunk(deadlineNanos);
          replies.accept(chunk, chunk.length);
        }
      } while (replies.reply().type() == ReplyType.PUSH && System.nanoTime() - deadlineNanos < 0);
      return replies.reply();
    } catch (RespException e) {
      throw failure("does not speak the Redis protocol: " + e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure("was not waited for: interrupted");
    }
  }

  @Override
  public void close() {
    var _ = channel.close();
  }

  private byte[] nextChunk(long deadlineNanos) throws InterruptedException {
    if (inbox.isEmpty()) {
      // On the loop, so that it cannot overtake the receiver's own switching off.
      channel.eventLoop().execute(() -> channel.config().setAutoRead(true));
    }
    long leftNanos = deadlineNanos - System.nanoTime();
    Object next = leftNanos < 0 ? null : inbox.poll(leftNanos, TimeUnit.NANOSECONDS);
    return switch (next) {
      case byte[] chunk -> chunk;
      case Throwable cause -> {
        inbox.add(cause);
        throw failure("broke off: " + Sockets.describe(cause));
      }
      case null, default -> throw failure("did not answer within " + Units.print(timeout));
    };
  }

  private RunException failure(String what) {
    close();
    return new RunException("The server at " + endpoint + " " + what);
  }

  private static final class Receiver extends SimpleChannelInboundHandler<ByteBuf> {
    private final BlockingQueue<Object> inbox;

    Receiver(BlockingQueue<Object> inbox) {
      this.inbox = inbox;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
      inbox.add(ByteBufUtil.getBytes(bytes));
      if (inbox.size() >= MAX_WAITING_CHUNKS) {
        context.channel().config().setAutoRead(false);
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      inbox.add(new RunException("it closed the connection"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      inbox.add(cause);
      var _ = context.close();
    }
  }
}
