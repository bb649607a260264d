package io.redquake.harness.load;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.transport.Transport;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.RunException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Function;

/** One thread's event loop: connects, runs the load, and drains it. */
final class LoadThread {
  private static final long SWEEP_NANOS = 10_000_000;
  private static final long SWEEP_NANOS_PER_CONNECTION = 4_000;
  private static final long RETRY_NANOS = 20_000_000;
  private static final long DRAIN_AFTER_STOP_NANOS = 1_000_000_000;

  /** Stays below the server's listen queue, whose overflow costs a second of waiting. */
  private static final int MAX_CONNECTING = 128;

  private final LoadControl control;
  private final Endpoint endpoint;
  private final Transport transport;
  private final Recorder recorder;
  private final long timeoutNanos;
  private final int maxConnecting;
  private final Connection[] connections;
  private final Queue<Connection> down = new ArrayDeque<>();
  private Pacing pacing = Pacing.IDLE;
  private int readyCount;
  private long nextSweepNanos;
  private long previousTurnNanos;

  LoadThread(
      LoadControl control,
      LoadPlan plan,
      Endpoint endpoint,
      Transport transport,
      Recorder recorder,
      List<Actor[]> actors) {
    this.control = control;
    this.endpoint = endpoint;
    this.transport = transport;
    this.recorder = recorder;
    timeoutNanos = plan.timeout().toNanos();
    maxConnecting = Math.max(1, MAX_CONNECTING / plan.threads());
    RespWriter out = new RespWriter(16 * 1024);
    connections =
        actors.stream()
            .map(own -> new Connection(this, recorder, out, plan.pipeline(), own))
            .toArray(Connection[]::new);
    down.addAll(List.of(connections));
  }

  void run(Function<Phases, Pacing> pacingFor) {
    previousTurnNanos = recorder.now();
    connectAll();
    Phases phases = control.phases();
    while (phases == null && !control.isStopping()) {
      turn();
      phases = control.phases();
    }
    if (phases == null) {
      return;
    }
    Pacing started = pacingFor.apply(phases);
    recorder.start(phases);
    while (recorder.now() < phases.warmupStartNanos() && !control.isStopping()) {
      nextSweepNanos = Math.min(nextSweepNanos, phases.warmupStartNanos());
      turn();
    }
    pacing = started;
    for (Connection connection : connections) {
      if (connection.isReady()) {
        pacing.offer(connection);
        connection.flush();
      }
    }
    while (turn() < recorder.loadEndNanos() && !control.isStopping()) {}
    recorder.endLoadEarly(recorder.now());
    drain();
  }

  private void connectAll() {
    int mostReady = 0;
    long progressNanos = recorder.now();
    while (readyCount < connections.length && !control.isStopping()) {
      long nowNanos = turn();
      if (readyCount > mostReady) {
        mostReady = readyCount;
        progressNanos = nowNanos;
      } else if (nowNanos - progressNanos > Math.max(timeoutNanos, 5_000_000_000L)) {
        throw new RunException(
            "Only %d of %d connections to %s could be opened: %s"
                .formatted(readyCount, connections.length, endpoint, firstFailure()));
      }
    }
    control.threadConnected();
  }

  private String firstFailure() {
    for (Connection connection : connections) {
      if (!connection.isReady()) {
        return connection.lastFailure();
      }
    }
    return "";
  }

  /** An operation may wait one timeout for a place and one for its reply. */
  private void drain() {
    long nowNanos = recorder.now();
    long deadlineNanos = nowNanos + 2 * timeoutNanos;
    while (nowNanos < deadlineNanos && !isDrained()) {
      if (control.isStopping()) {
        deadlineNanos = Math.min(deadlineNanos, nowNanos + DRAIN_AFTER_STOP_NANOS);
      }
      nowNanos = turn();
    }
    pacing.giveUp(nowNanos);
    for (Connection connection : connections) {
      pacing.expire(connection, nowNanos, nowNanos);
      connection.drop("timeout", "no reply by the end of the run");
    }
  }

  private boolean isDrained() {
    if (!pacing.isDrained()) {
      return false;
    }
    for (Connection connection : connections) {
      if (!connection.isIdle()) {
        return false;
      }
    }
    return true;
  }

  /** Sends, waits and receives once, and returns the time afterwards. */
  private long turn() {
    reconnect();
    long wakeNanos = Math.min(pacing.dispatch(), nextSweepNanos);
    long waitNanos = Math.max(0, Math.min(wakeNanos, recorder.intervalEndNanos()) - recorder.now());
    transport.poll(waitNanos);
    long nowNanos = recorder.now();
    long pauseNanos = nowNanos - previousTurnNanos - waitNanos;
    previousTurnNanos = nowNanos;
    recorder.paused(pauseNanos);
    if (nowNanos >= nextSweepNanos) {
      // After a long pause of our own, replies that came in time may still be unread.
      sweep(nowNanos, Math.max(0, pauseNanos));
    }
    return nowNanos;
  }

  private void sweep(long nowNanos, long graceNanos) {
    long cutoffNanos = nowNanos - timeoutNanos - graceNanos;
    for (Connection connection : connections) {
      connection.enforceDeadline(cutoffNanos);
      pacing.expire(connection, cutoffNanos, nowNanos);
    }
    nextSweepNanos = nowNanos + SWEEP_NANOS + SWEEP_NANOS_PER_CONNECTION * connections.length;
  }

  private void reconnect() {
    while (!down.isEmpty() && connections.length - readyCount - down.size() < maxConnecting) {
      long nowNanos = recorder.now();
      if (nowNanos - down.element().attemptNanos() < RETRY_NANOS) {
        return;
      }
      down.remove().connect(transport, nowNanos);
    }
  }

  void connectionCameUp() {
    readyCount++;
  }

  void connectionWentDown(Connection connection, boolean wasReady) {
    readyCount -= wasReady ? 1 : 0;
    down.add(connection);
  }

  void abort(RuntimeException cause) {
    control.fail(cause);
  }

  Pacing pacing() {
    return pacing;
  }

  Endpoint endpoint() {
    return endpoint;
  }

  boolean logsInItself() {
    return !transport.logsIn();
  }
}
