package io.redquake.harness.driver;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Makes a connection's blocking calls. The thread is virtual, so an interrupt closes the socket
 * that it waits on. Closing a Jedis connection from outside would not do: Jedis would dial again
 * for the next command of a pipeline, without logging in.
 */
final class ApplicationThread implements Caller {
  /** What the thread does. An exception ends it, and fails the link. */
  @FunctionalInterface
  interface Work {
    /** Takes all commands that have come since the last call. */
    void perform(List<Request> requests);

    default void end() {}
  }

  /** Bounded by the connection's pipeline. */
  private final BlockingQueue<List<Request>> waiting = new LinkedBlockingQueue<>();

  private final Thread thread;

  ApplicationThread(ClientTransport.Reporter reporter, Work work) {
    thread = Thread.ofVirtual().name("redquake-application").start(() -> run(reporter, work));
  }

  @Override
  public void call(List<Request> requests) {
    waiting.add(requests);
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void run(ClientTransport.Reporter reporter, Work work) {
    try {
      while (true) {
        List<Request> requests = new ArrayList<>(waiting.take());
        for (List<Request> more = waiting.poll(); more != null; more = waiting.poll()) {
          requests.addAll(more);
        }
        work.perform(requests);
      }
    } catch (InterruptedException | RuntimeException | OutOfMemoryError e) {
      reporter.failed(e);
    } finally {
      var _ = Thread.interrupted();
      work.end();
    }
  }
}
