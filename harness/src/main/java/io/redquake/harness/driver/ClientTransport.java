package io.redquake.harness.driver;

import io.redquake.harness.client.Sockets;
import io.redquake.harness.transport.Transport;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyStream;
import io.redquake.protocol.resp.RespWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * A client library as a transport. The actors' commands are taken apart and given to the library,
 * and what it returns, on threads of its own, is put back into RESP for the load thread.
 */
abstract class ClientTransport implements Transport {
  /** Holds at most two tasks for a link: its replies or its connecting, and its failure. */
  private final BlockingQueue<Runnable> forLoadThread = new LinkedBlockingQueue<>();

  private final ReplyStream requests = new ReplyStream();
  private final Set<ClientLink> links = new HashSet<>();

  @Override
  public final void poll(long timeoutNanos) {
    try {
      Runnable task = forLoadThread.poll(timeoutNanos, TimeUnit.NANOSECONDS);
      for (int waiting = forLoadThread.size(); task != null; waiting--) {
        task.run();
        task = waiting > 0 ? forLoadThread.poll() : null;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public final boolean logsIn() {
    return true;
  }

  @Override
  public final void close() {
    List.copyOf(links).forEach(Link::close);
    shutDown();
  }

  abstract void shutDown();

  /** The methods that report to the listener may be called from any thread. */
  abstract class ClientLink implements Link {
    private final Listener listener;
    private final RespWriter replies = new RespWriter();
    private boolean broken;
    private volatile boolean closed;

    ClientLink(Listener listener) {
      this.listener = listener;
      links.add(this);
    }

    /** Each command is its name and then its arguments. */
    abstract void execute(List<byte[][]> commands);

    abstract void release();

    @Override
    public final void send(byte[] bytes, int length) {
      List<byte[][]> commands = new ArrayList<>();
      requests.accept(bytes, length);
      while (requests.advance()) {
        ReplyReader request = requests.reply();
        byte[][] words = new byte[request.elements()][];
        for (int i = 0; i < words.length; i++) {
          words[i] = request.next().copyContent();
        }
        commands.add(words);
      }
      execute(commands);
    }

    @Override
    public final void close() {
      closed = true;
      links.remove(this);
      release();
    }

    final boolean isClosed() {
      return closed;
    }

    final void reportConnected() {
      tell(listener::connected);
    }

    /** After a failure nothing more is passed on, since it would reach the wrong operation. */
    final synchronized void reportReplies(RespWriter more) {
      if (!broken) {
        if (replies.size() == 0) {
          tell(this::deliver);
        }
        replies.raw(more.buffer(), 0, more.size());
      }
    }

    final synchronized void reportFailure(Throwable cause) {
      if (!broken) {
        broken = true;
        tell(() -> listener.failed(Sockets.describe(cause)));
      }
    }

    private void deliver() {
      byte[] bytes;
      synchronized (this) {
        bytes = replies.toByteArray();
        replies.clearAndShrink(1 << 20);
      }
      listener.received(bytes, bytes.length);
    }

    private void tell(Runnable event) {
      forLoadThread.add(() -> {
        if (!closed) {
          event.run();
        }
      });
    }
  }
}
