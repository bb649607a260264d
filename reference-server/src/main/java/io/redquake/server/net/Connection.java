package io.redquake.server.net;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Link;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * One client's socket and buffers. {@link #receive} and {@link #send} touch nothing else, so an I/O
 * thread may call them while the command thread waits.
 */
final class Connection implements Link {
  private static final int KEPT_OUTPUT_BYTES = 1024;
  private static final int MAX_BYTES_PER_TURN = 4 << 20;
  private static final int MAX_AWAITED_BYTES = 1 << 20;

  /** The size from which a saved copy outweighs a further system call. */
  private static final int WORTH_A_CALL_BYTES = 32 * 1024;

  final Input input;
  final RequestParser parser = new RequestParser();
  final RingSeat seat = new RingSeat();
  final SocketChannel channel;
  final Client client;

  /** Its commands are running, perhaps further down the stack. */
  boolean executing;

  boolean flushQueued;
  boolean closing;
  boolean closed;
  boolean broken;
  long lastActiveMillis;
  long overSoftLimitSinceMillis;
  long accountedBytes;

  /** Its own batch holds the first requests of its input. */
  boolean parsedAhead;

  /** Written since the last flush. */
  int sentBytes;

  private final Network network;
  private final SelectionKey key;
  private final SocketAddress remote;
  private final SocketAddress local;
  private @Nullable RequestBatch ownBatch;
  private int receivedBytes;
  private int sent;
  private int peakBytes;
  private int wakeAtBytes = 1;
  private int interest = SelectionKey.OP_READ;

  Connection(Network network, SocketChannel channel, SelectionKey key) throws IOException {
    this.network = network;
    this.channel = channel;
    this.key = key;
    input = new Input(network.spareArrays);
    remote = channel.getRemoteAddress();
    local = channel.getLocalAddress();
    lastActiveMillis = System.currentTimeMillis();
    client = network.clients.connect(this);
  }

  void receive(Scratch scratch) {
    if (parsedAhead) {
      // A long script of another client has come between, and the input is about to move.
      parsedAhead = false;
      parser.reset();
    }
    try {
      if (seat.arrived.size() > 0) {
        takeArrived(scratch);
      } else if (!seat.isTaken()) {
        read(scratch);
      }
    } catch (IOException | OutOfMemoryError e) {
      broken = true;
    }
  }

  /** Reads on, if the unfinished request lacks much. Returns whether anything came. */
  boolean receiveLargeValue(Scratch scratch) {
    return parser.wantedBytes() - input.size() >= WORTH_A_CALL_BYTES
        && receivedBytes >= WORTH_A_CALL_BYTES
        && receivedBytes < MAX_BYTES_PER_TURN
        && !seat.isTaken()
        && seat.arrived.size() == 0
        && readToHeap(input.readBytes(parser.wantedBytes()), scratch);
  }

  private void takeArrived(Scratch scratch) {
    int count = seat.arrived.size();
    input.reserve(count, scratch.input, parser.wantedBytes());
    System.arraycopy(seat.arrived.buffer(), 0, input.bytes, input.end, count);
    seat.arrived.clearAndShrink(RingSockets.SMALL_BYTES);
    took(count);
  }

  private void read(Scratch scratch) throws IOException {
    int room = input.readBytes(parser.wantedBytes());
    if (input.canReserveAhead(room, scratch.input) && readToHeap(room, scratch)) {
      return;
    }
    int count = channel.read(scratch.transfer.clear().limit(Math.min(room, Scratch.WRITE_BYTES)));
    if (count > 0) {
      input.reserve(count, scratch.input, parser.wantedBytes());
      scratch.transfer.get(0, input.bytes, input.end, count);
      took(count);
    }
    broken |= count < 0;
  }

  private boolean readToHeap(int room, Scratch scratch) {
    input.reserve(room, scratch.input, parser.wantedBytes());
    int count = HeapIo.read(channel, input.bytes, input.end, room);
    took(count);
    return count > 0;
  }

  private void took(int count) {
    input.end += count;
    receivedBytes += count;
    peakBytes = Math.max(peakBytes, input.size());
  }

  /** A large value comes in many packets, and waking for each costs a fifth of receiving it. */
  void wakeWhenWorthIt() {
    long lacking = parser.wantedBytes() - input.size();
    wakeAt(lacking > Input.LARGE_BYTES ? (int) Math.min(lacking, MAX_AWAITED_BYTES) : 1);
  }

  void wakeAt(int readableBytes) {
    if (readableBytes != wakeAtBytes) {
      wakeAtBytes = readableBytes;
      HeapIo.setLowWaterMark(channel, readableBytes);
    }
  }

  int takeReceivedBytes() {
    int bytes = receivedBytes;
    receivedBytes = 0;
    return bytes;
  }

  RequestBatch ownBatch() {
    if (ownBatch == null) {
      ownBatch = new RequestBatch();
    }
    return ownBatch;
  }

  void send(Scratch scratch) {
    if (!sendFromHeap(false)) {
      sendThrough(scratch.transfer, client.reply().writer());
    }
    dropSent();
  }

  int unsentOffset() {
    return sent;
  }

  void sentByRing(int count) {
    sent += count;
    sentBytes += count;
    dropSent();
  }

  private void dropSent() {
    RespWriter out = client.reply().writer();
    peakBytes = Math.max(peakBytes, out.size());
    if (sent > out.size() / 2) {
      int left = out.size() - sent;
      System.arraycopy(out.buffer(), sent, out.buffer(), 0, left);
      out.truncate(left);
      sent = 0;
    }
  }

  private void sendThrough(ByteBuffer transfer, RespWriter out) {
    try {
      while (sent < out.size() && sentBytes < MAX_BYTES_PER_TURN) {
        int length = Math.min(out.size() - sent, Scratch.WRITE_BYTES);
        int count =
            channel.write(transfer.clear().put(0, out.buffer(), sent, length).limit(length));
        sent += count;
        sentBytes += count;
        if (count < length) {
          break;
        }
      }
    } catch (IOException e) {
      broken = true;
    }
  }

  @Override
  public int sendAhead(byte[] bytes, int offset, int length) {
    if (unsentBytes() > WORTH_A_CALL_BYTES || sentBytes >= MAX_BYTES_PER_TURN) {
      return 0;
    }
    network.prepareReplies();
    if (broken) {
      // Logging has failed, and the replies before this one would acknowledge what is lost.
      return 0;
    }
    sendFromHeap(true);
    return unsentBytes() == 0 ? writeFromHeap(bytes, offset, length, true) : 0;
  }

  /** Returns whether any of the replies went. */
  private boolean sendFromHeap(boolean more) {
    int length = (int) unsentBytes();
    int count =
        length == 0 ? 0 : writeFromHeap(client.reply().writer().buffer(), sent, length, more);
    sent += count;
    return count > 0;
  }

  private int writeFromHeap(byte[] bytes, int offset, int length, boolean more) {
    int count = HeapIo.write(channel, bytes, offset, Math.min(length, MAX_BYTES_PER_TURN), more);
    sentBytes += count;
    return count;
  }

  /** Asks the selector for what the connection can use just now. */
  void updateInterest() {
    int wanted =
        executing
            ? 0
            : (closing || seat.isTaken() ? 0 : SelectionKey.OP_READ)
                | (unsentBytes() > 0 ? SelectionKey.OP_WRITE : 0);
    if (wanted != interest && !closed) {
      interest = wanted;
      key.interestOps(wanted);
      network.poller.keysChanged();
    }
  }

  /** Trims if the buffers have been far too large since the last call. */
  void trimIfUnused() {
    if (heapBytes() > 8L * peakBytes + KEPT_OUTPUT_BYTES) {
      trim();
    }
    peakBytes = 0;
  }

  /** Lets go of buffers that a burst has grown. */
  void trim() {
    if (executing) {
      return;
    }
    if (input.trim()) {
      client.call().release();
    }
    if (seat.arrived.size() == 0) {
      seat.arrived.clearAndShrink(0);
    }
    if (unsentBytes() == 0) {
      client.reply().writer().clearAndShrink(KEPT_OUTPUT_BYTES);
    }
  }

  @Override
  public void flushSoon() {
    network.flushSoon(this);
  }

  @Override
  public void resume() {
    network.resume(this);
  }

  @Override
  public void closeAfterReply() {
    closing = true;
    network.flushSoon(this);
  }

  @Override
  public void close() {
    if (executing) {
      broken = true;
      closing = true;
    } else if (!closed) {
      closed = true;
      closing = true;
      network.forget(this);
    }
  }

  @Override
  public String remoteAddress() {
    return describe(isUnixSocket() ? local : remote);
  }

  @Override
  public String localAddress() {
    return describe(local);
  }

  @Override
  public boolean isLocal() {
    return !(remote instanceof InetSocketAddress tcp) || tcp.getAddress().isLoopbackAddress();
  }

  @Override
  public boolean isUnixSocket() {
    return !(local instanceof InetSocketAddress);
  }

  @Override
  public long unreadBytes() {
    return (long) input.size() + seat.arrived.size();
  }

  @Override
  public long unsentBytes() {
    return (long) client.reply().writer().size() - sent;
  }

  @Override
  public long heapBytes() {
    return input.heapBytes()
        + seat.arrived.buffer().length
        + client.reply().writer().buffer().length
        + client.transaction().heapBytes();
  }

  @Override
  public long lastActiveMillis() {
    return lastActiveMillis;
  }

  private static String describe(SocketAddress address) {
    if (!(address instanceof InetSocketAddress tcp)) {
      return address + ":0";
    }
    String host = tcp.getAddress().getHostAddress().replace("0:0:0:0:0:0:0:1", "::1");
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + tcp.getPort();
  }
}
