package io.redquake.server.net;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Shares out reading or writing among threads while the command thread, which takes part, runs no
 * command. So a connection needs no lock, and no reply can leave before its change is logged.
 */
final class IoThreads {
  /** One round. Whoever is awake takes the next connection, so a late thread holds nobody up. */
  private record Round(
      List<Connection> connections,
      BiConsumer<Connection, Scratch> work,
      AtomicInteger next,
      AtomicInteger unfinished,
      Thread owner) {
    void join(Scratch scratch) {
      for (int i = next.getAndIncrement(); i < connections.size(); i = next.getAndIncrement()) {
        Connection connection = connections.get(i);
        try {
          work.accept(connection, scratch);
        } catch (RuntimeException | OutOfMemoryError e) {
          connection.broken = true;
        }
        if (unfinished.decrementAndGet() == 0 && !Thread.currentThread().equals(owner)) {
          LockSupport.unpark(owner);
        }
      }
    }
  }

  /** Waking a thread costs about as much as serving this many connections. */
  private static final int CONNECTIONS_PER_THREAD = 2;

  private final List<Thread> threads = new ArrayList<>();
  private volatile @Nullable Round round;
  private volatile boolean stopped;

  /** Like the other threads' it has no shared input, as what is read must wait for its turn. */
  private final Scratch own = new Scratch(0);

  /** {@code count} includes the command thread. */
  void start(int count) {
    for (int i = 1; i < count; i++) {
      threads.add(Thread.ofPlatform().name("redquake-io-" + i).daemon().start(this::serve));
    }
  }

  boolean areWorthWaking(int connections) {
    return !threads.isEmpty() && connections >= 2 * CONNECTIONS_PER_THREAD;
  }

  /** Returns when the work is done for all. */
  void run(List<Connection> connections, BiConsumer<Connection, Scratch> work) {
    AtomicInteger unfinished = new AtomicInteger(connections.size());
    Round started =
        new Round(
            List.copyOf(connections),
            work,
            new AtomicInteger(),
            unfinished,
            Thread.currentThread());
    round = started;
    int helpers = Math.min(threads.size(), connections.size() / CONNECTIONS_PER_THREAD - 1);
    for (int i = 0; i < helpers; i++) {
      LockSupport.unpark(threads.get(i));
    }
    started.join(own);
    while (unfinished.get() > 0) {
      LockSupport.park(this);
    }
    round = null;
  }

  void stop() {
    stopped = true;
    threads.forEach(LockSupport::unpark);
  }

  private void serve() {
    Scratch scratch = new Scratch(0);
    while (!stopped) {
      Round current = round;
      if (current != null) {
        current.join(scratch);
      }
      LockSupport.park(this);
    }
  }
}
