package io.redquake.harness.fault;

import io.redquake.harness.client.SocketSession;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.util.concurrent.CompletableFuture;

/**
 * One command on a connection of its own, which shows how long the server keeps a client waiting.
 */
final class Probe {
  private final long sentNanos = System.nanoTime();
  private final CompletableFuture<Long> waitedNanos;

  Probe(Episode episode, Object... command) {
    waitedNanos =
        CompletableFuture.supplyAsync(
            () -> {
              try (Session session = SocketSession.open(episode.node(), Stage.REPLY_LIMIT)) {
                var _ = session.attempt(command);
                return System.nanoTime() - sentNanos;
              } catch (RunException _) {
                return Long.MAX_VALUE;
              }
            },
            Thread.ofPlatform().daemon().name("redquake-probe")::start);
  }

  /** How long it has gone without an answer, or went without one. */
  long unansweredNanos() {
    return Math.min(waitedNanos.getNow(Long.MAX_VALUE), System.nanoTime() - sentNanos);
  }

  boolean isAnswered() {
    return waitedNanos.getNow(Long.MAX_VALUE) != Long.MAX_VALUE;
  }

  /** Waits for an answer or a failure. */
  void await() {
    waitedNanos.join();
  }
}
