package io.redquake.harness.driver;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.Sockets;
import io.redquake.harness.topology.Commands;
import io.redquake.harness.transport.Transport;
import io.redquake.protocol.resp.ReplyStream;
import io.redquake.protocol.resp.RespWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * A client library as a transport. The actors' commands are taken apart and given to the library,
 * and what it returns, on threads of its own, is put back into RESP for the load thread.
 */
final class ClientTransport implements Transport {
  static final int KEPT_REPLY_BYTES = 1 << 20;

  /** Holds at most two tasks for a link: its replies or its connecting, and its failure. */
  private final BlockingQueue<Runnable> forLoadThread = new LinkedBlockingQueue<>();

  private final ReplyStream commands = new ReplyStream();
  private final Commands index = new Commands();
  private final Set<Link> links = new HashSet<>();
  private final Function<Reporter, Caller> callers;

  ClientTransport(Function<Reporter, Caller> callers) {
    this.callers = callers;
  }

  @Override
  public Link connect(Endpoint endpoint, Listener listener) {
    Reporter reporter = new Reporter(listener);
    Link link = new ClientLink(reporter, callers.apply(reporter));
    links.add(link);
    return link;
  }

  @Override
  public void poll(long timeoutNanos) {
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
  public boolean logsIn() {
    return true;
  }

  @Override
  public void close() {
    List.copyOf(links).forEach(Link::close);
  }

  private final class ClientLink implements Link {
    private final Reporter reporter;
    private final Caller caller;

    ClientLink(Reporter reporter, Caller caller) {
      this.reporter = reporter;
      this.caller = caller;
    }

    @Override
    public void send(byte[] bytes, int length) {
      List<Request> requests = new ArrayList<>();
      commands.accept(bytes, length);
      index.scan(bytes, 0, length);
      for (int i = 0; commands.advance(); i++) {
        requests.add(Request.read(commands.reply(), index.role(i), index.firstKey(i)));
      }
      caller.call(requests);
    }

    @Override
    public void close() {
      reporter.closed = true;
      links.remove(this);
      caller.close();
    }
  }

  /** Passes a caller's news from any thread to the load thread. */
  final class Reporter {
    private final Listener listener;
    private final RespWriter replies = new RespWriter();
    private final List<Integer> redirectedOffsets = new ArrayList<>();
    private boolean broken;
    private boolean closed;

    private Reporter(Listener listener) {
      this.listener = listener;
    }

    void connected() {
      tell(listener::connected);
    }

    /** Takes whole replies. After a failure none is passed on, as it would reach the wrong call. */
    synchronized void replied(RespWriter more, boolean redirected) {
      if (!broken) {
        if (redirected) {
          redirectedOffsets.add(replies.size());
        }
        if (replies.size() == 0) {
          tell(this::deliver);
        }
        replies.raw(more.buffer(), 0, more.size());
      }
    }

    synchronized void failed(Throwable cause) {
      if (!broken) {
        broken = true;
        tell(() -> listener.failed(Sockets.describe(cause)));
      }
    }

    private void deliver() {
      byte[] bytes;
      List<Integer> offsets;
      synchronized (this) {
        bytes = replies.toByteArray();
        replies.clearAndShrink(KEPT_REPLY_BYTES);
        offsets = List.copyOf(redirectedOffsets);
        redirectedOffsets.clear();
      }
      int start = 0;
      for (int offset : offsets) {
        deliver(bytes, start, offset);
        listener.redirected();
        start = offset;
      }
      deliver(bytes, start, bytes.length);
    }

    private void deliver(byte[] bytes, int start, int end) {
      if (start < end && !closed) {
        listener.received(start == 0 ? bytes : Arrays.copyOfRange(bytes, start, end), end - start);
      }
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
