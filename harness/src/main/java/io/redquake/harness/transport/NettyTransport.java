package io.redquake.harness.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ManualIoEventLoop;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.Sockets;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The transport for TLS, and for systems without io_uring. */
public final class NettyTransport implements Transport {
  private static final Duration NO_DEADLINE = Duration.ofDays(1);

  private final ManualIoEventLoop loop =
      new ManualIoEventLoop(Thread.currentThread(), Sockets.ioHandlers());
  private final byte[] chunk = new byte[64 * 1024];

  @Override
  public Link connect(Endpoint endpoint, Listener listener) {
    NettyLink link = new NettyLink(listener);
    loop.execute(() -> link.open(endpoint));
    return link;
  }

  @Override
  public void poll(long timeoutNanos) {
    if (timeoutNanos > 0) {
      loop.run(timeoutNanos);
    } else {
      loop.runNow();
    }
  }

  @Override
  public void close() {
    var _ = loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    while (!loop.isTerminated()) {
      loop.runNow();
    }
  }

  private final class NettyLink extends ChannelInboundHandlerAdapter implements Link {
    private final Listener listener;
    private @Nullable Channel channel;
    private boolean closed;

    NettyLink(Listener listener) {
      this.listener = listener;
    }

    void open(Endpoint endpoint) {
      if (closed) {
        return;
      }
      ChannelFuture connecting = Sockets.connect(loop, endpoint, NO_DEADLINE, this);
      channel = connecting.channel();
      connecting.addListener(result -> {
        if (!result.isSuccess()) {
          fail(Sockets.describe(result.cause()));
        }
      });
    }

    @Override
    public void send(byte[] bytes, int length) {
      if (channel != null) {
        ByteBuf copy = channel.alloc().ioBuffer(length).writeBytes(bytes, 0, length);
        var _ = channel.writeAndFlush(copy, channel.voidPromise());
      }
    }

    @Override
    public void close() {
      closed = true;
      if (channel != null && channel.isRegistered()) {
        var _ = channel.close();
      }
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
      channel = context.channel();
      if (closed) {
        close();
      } else {
        listener.connected();
      }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      ByteBuf bytes = (ByteBuf) message;
      try {
        while (!closed && bytes.isReadable()) {
          int length = Math.min(chunk.length, bytes.readableBytes());
          bytes.readBytes(chunk, 0, length);
          listener.received(chunk, length);
        }
      } finally {
        bytes.release();
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      fail("closed by the server");
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      fail(Sockets.describe(cause));
    }

    /** Later, since a write can fail while the listener is in the middle of sending. */
    private void fail(String reason) {
      if (!closed && !loop.isShuttingDown()) {
        loop.execute(() -> {
          if (!closed) {
            listener.failed(reason);
          }
        });
      }
    }
  }
}
