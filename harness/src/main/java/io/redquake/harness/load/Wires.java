package io.redquake.harness.load;

import io.redquake.harness.transport.Transport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** One thread's wires. It connects those that are down, a few at a time. */
final class Wires {
  private static final long RETRY_NANOS = 20_000_000;

  /** Stays below the server's listen queue, whose overflow costs a second of waiting. */
  private static final int MAX_CONNECTING = 128;

  private final Transport transport;
  private final Recorder recorder;
  private final int maxConnecting;
  private final List<Wire> all = new ArrayList<>();
  private final Deque<Wire> down = new ArrayDeque<>();
  private int readyCount;

  Wires(Transport transport, Recorder recorder, int threads) {
    this.transport = transport;
    this.recorder = recorder;
    maxConnecting = Math.max(1, MAX_CONNECTING / threads);
  }

  void add(Wire wire) {
    all.add(wire);
    down.add(wire);
  }

  void reconnect() {
    while (!down.isEmpty() && all.size() - readyCount - down.size() < maxConnecting) {
      long nowNanos = recorder.now();
      if (nowNanos - down.element().attemptNanos() < RETRY_NANOS) {
        return;
      }
      Wire wire = down.remove();
      if (!wire.connect(transport, nowNanos)) {
        down.add(wire);
      }
    }
  }

  void enforceDeadlines(long replyCutoffNanos, long connectCutoffNanos) {
    // By index, since a wire that is dropped may cause one to another node to be added.
    for (int i = 0; i < all.size(); i++) {
      all.get(i).enforceDeadlines(replyCutoffNanos, connectCutoffNanos);
    }
  }

  void dropAll(String errorKind, String reason) {
    List.copyOf(all).forEach(wire -> wire.drop(errorKind, reason));
  }

  /** Connects one that has just gone down, without the pause that follows a failure. */
  void hurry(Wire wire) {
    if (wire.connect(transport, recorder.now())) {
      down.removeLastOccurrence(wire);
    }
  }

  void cameUp() {
    readyCount++;
  }

  void wentDown(Wire wire, boolean wasReady) {
    readyCount -= wasReady ? 1 : 0;
    down.add(wire);
  }

  int size() {
    return all.size();
  }

  int readyCount() {
    return readyCount;
  }

  /** Says why not all are ready. */
  String shortfall() {
    Wire first = all.stream().filter(wire -> !wire.isReady()).findFirst().orElseThrow();
    return "Only %d of %d connections could be opened; %s: %s"
        .formatted(readyCount, all.size(), first.endpoint(), first.lastFailure());
  }
}
