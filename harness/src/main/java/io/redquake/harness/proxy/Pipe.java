package io.redquake.harness.proxy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a connection: the handler of the channel that it reads. Bytes leave in the order
 * they came. While too many wait, it stops reading, and TCP pushes back on the sender.
 */
final class Pipe extends ChannelInboundHandlerAdapter {
  private static final long MAX_HELD_BYTES = 16L << 20;

  /** Other connections get their turn after this many writes. */
  private static final int MAX_WRITES_PER_TURN = 256;

  private final Link link;
  private final Direction half;
  private final List<Rule> rules = new ArrayList<>();
  private final ArrayDeque<Chunk> held = new ArrayDeque<>();
  private long heldBytes;

  private @Nullable Channel source;
  private @Nullable Channel sink;
  private @Nullable Frames frames;
  private boolean sourceEnded;
  private boolean done;

  /** The next bytes of the first chunk that have been booked with the rules, and their time. */
  private int sliceBytes;

  private long sliceDueNanos;
  private @Nullable Future<?> timer;

  Pipe(Link link, Direction half) {
    this.link = link;
    this.half = half;
  }

  void splitWith(@Nullable Frames splitter) {
    frames = splitter;
  }

  void flowInto(Channel channel) {
    sink = channel;
    pump();
  }

  void add(Rule rule) {
    if (rule.direction.includes(half)) {
      rules.add(rule);
    }
  }

  /** What the rule held back is released at once. */
  void remove(Rule rule) {
    if (rules.remove(rule)) {
      countHeld(rule);
      sliceDueNanos = System.nanoTime();
      cancelTimer();
      pump();
    }
  }

  @Nullable String errorFor(String command) {
    for (Rule rule : rules) {
      String error = rule.errorFor(command, link.draw());
      if (error != null) {
        return error;
      }
    }
    return null;
  }

  void hold(byte[] bytes, String command) {
    if (half == Direction.REQUESTS) {
      // By index: a rule that resets the connection empties the list.
      for (int i = 0; i < rules.size(); i++) {
        rules.get(i).onRequest(link, command);
      }
    }
    if (!done) {
      held.add(new Chunk(bytes, System.nanoTime(), 2 * link.draw() - 1, command));
      account(bytes.length + Chunk.OVERHEAD_BYTES);
    }
  }

  /** From now on, what is read is thrown away. */
  void discard() {
    done = true;
    rules.forEach(this::countHeld);
    held.clear();
    account(-heldBytes);
    cancelTimer();
    updateReading();
  }

  void forgetRules() {
    rules.clear();
  }

  /** Nothing more will be read. What is held is still delivered. */
  void endOfInput() {
    if (!sourceEnded) {
      sourceEnded = true;
      if (frames != null) {
        frames.finish();
      }
      pump();
    }
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    source = context.channel();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    Channel out = sink;
    if (link.onArrival(half, bytes) && !done && !sourceEnded) {
      if (out != null && frames == null && rules.isEmpty() && held.isEmpty()) {
        passOn(bytes, out);
        return;
      }
      if (frames == null) {
        hold(ByteBufUtil.getBytes(bytes), "");
      } else {
        frames.accept(ByteBufUtil.getBytes(bytes));
      }
    }
    bytes.release();
    pump();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    Pipe writer = link.opposite(this);
    writer.updateReading();
    if (context.channel().isWritable()) {
      // Later, since this may be called from inside that pipe's own write.
      context.executor().execute(writer::pump);
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownReadComplete) {
      endOfInput();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    link.opposite(this).discard();
    endOfInput();
    link.onClosed();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    var _ = context.close();
  }

  /** With nothing queued, the socket takes the bytes itself, which saves Netty's queueing. */
  private void passOn(ByteBuf bytes, Channel out) {
    if (!link.gateway.speaksTls()
        && out instanceof UnixChannel unix
        && unix.fd() instanceof Socket socket
        && bytes.hasMemoryAddress()
        && out.bytesBeforeUnwritable() > out.config().getWriteBufferHighWaterMark()) {
      try {
        bytes.skipBytes(
            socket.sendAddress(bytes.memoryAddress(), bytes.readerIndex(), bytes.writerIndex()));
      } catch (IOException broken) {
        // The write below fails in the same way, and closes the channel.
      }
    }
    if (bytes.isReadable()) {
      var _ = out.writeAndFlush(bytes, out.voidPromise());
    } else {
      bytes.release();
    }
  }

  private void pump() {
    Channel out = sink;
    if (out != null && timer == null) {
      long waitNanos = 0;
      int writes = 0;
      for (; waitNanos == 0 && !held.isEmpty() && out.isWritable(); writes++) {
        waitNanos = writes == MAX_WRITES_PER_TURN ? 1 : writeSlice(out, held.element());
      }
      if (writes > 0) {
        out.flush();
      }
      if (waitNanos > 0 && waitNanos < Rule.UNTIL_HEALED / 2 && !done) {
        timer = out.eventLoop().schedule(this::onTimer, waitNanos, TimeUnit.NANOSECONDS);
      }
      if (sourceEnded && held.isEmpty() && !done && !isSilenced()) {
        done = true;
        link.onDrained(half);
      }
    }
    updateReading();
  }

  /** A partition hides the other side's closing too. */
  private boolean isSilenced() {
    return delayNanos(new Chunk(new byte[0], 0, 0, "")) >= Rule.UNTIL_HEALED / 2;
  }

  /** Writes the next bytes of {@code chunk} and returns 0, or returns how long they must wait. */
  private long writeSlice(Channel out, Chunk chunk) {
    long now = System.nanoTime();
    long waitNanos = delayNanos(chunk) - (now - chunk.arrivedNanos);
    if (waitNanos > 0) {
      return waitNanos;
    }
    if (sliceBytes == 0) {
      book(chunk, now);
    }
    if (sliceDueNanos - now > 0) {
      return sliceDueNanos - now;
    }
    ByteBuf slice =
        out.alloc().ioBuffer(sliceBytes).writeBytes(chunk.bytes, chunk.sent, sliceBytes);
    chunk.sent += sliceBytes;
    sliceBytes = 0;
    if (chunk.sent == chunk.bytes.length) {
      held.remove();
      account(-(chunk.bytes.length + Chunk.OVERHEAD_BYTES));
      var _ = out.write(slice, out.voidPromise());
    } else {
      var _ = out.writeAndFlush(slice, out.voidPromise());
    }
    return 0;
  }

  /** Credits a rule with the chunks whose wait it will not see out. */
  private void countHeld(Rule rule) {
    long now = System.nanoTime();
    held.stream()
        .filter(chunk -> rule.delayNanos(chunk) > 0)
        .forEach(chunk -> rule.onDue(chunk, now));
  }

  private long delayNanos(Chunk chunk) {
    long delayNanos = 0;
    for (Rule rule : rules) {
      delayNanos += rule.delayNanos(chunk);
    }
    return delayNanos;
  }

  private void book(Chunk chunk, long now) {
    sliceBytes = chunk.bytes.length - chunk.sent;
    for (Rule rule : rules) {
      sliceBytes = Math.min(sliceBytes, rule.sliceBytes());
      if (chunk.sent == 0) {
        rule.onDue(chunk, now);
      }
    }
    long waitNanos = 0;
    for (Rule rule : rules) {
      waitNanos = Math.max(waitNanos, rule.reserve(chunk, sliceBytes, now));
    }
    sliceDueNanos = now + waitNanos;
  }

  private void onTimer() {
    timer = null;
    pump();
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }

  private void account(long bytes) {
    heldBytes += bytes;
    link.account(bytes);
  }

  private void updateReading() {
    boolean hasRoom = held.isEmpty() || (heldBytes < MAX_HELD_BYTES && link.proxyHasRoom());
    // Netty closes an epoll channel that is asked to read again after its input has ended.
    if (source != null && !sourceEnded) {
      source.config().setAutoRead(done || (hasRoom && sink != null && sink.isWritable()));
    }
  }
}
