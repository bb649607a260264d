package io.redquake.harness.load;

import io.redquake.harness.transport.Transport;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.RunException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;

/** One thread's event loop: connects, runs the load, and drains it. */
final class LoadThread {
  private static final long SWEEP_NANOS = 10_000_000;
  private static final long SWEEP_NANOS_PER_CONNECTION = 4_000;
  private static final long LEAST_CONNECT_NANOS = 5_000_000_000L;
  private static final long DRAIN_AFTER_STOP_NANOS = 1_000_000_000;

  private final LoadControl control;
  private final LoadPlan plan;
  private final Transport transport;
  private final Recorder recorder;
  private final Operations operations;
  private final Wires wires;
  private final RespWriter scratch = new RespWriter(16 * 1024);
  private final Deque<RespWriter> spareBuffers = new ArrayDeque<>();
  private final long timeoutNanos;

  /** Connecting and logging in take several round trips, which a tight timeout would not allow. */
  private final long connectNanos;

  private final List<Connection> connections = new ArrayList<>();
  private Pacing pacing = Pacing.IDLE;
  private long nextSweepNanos;
  private long previousTurnNanos;

  LoadThread(
      LoadControl control,
      LoadPlan plan,
      Destination destination,
      Transport transport,
      Recorder recorder,
      List<Actor[]> actors) {
    this.control = control;
    this.plan = plan;
    this.transport = transport;
    this.recorder = recorder;
    operations = new Operations(recorder);
    wires = new Wires(transport, recorder, plan.threads());
    timeoutNanos = plan.timeout().toNanos();
    connectNanos = Math.max(timeoutNanos, LEAST_CONNECT_NANOS);
    for (Actor[] own : actors) {
      connections.add(destination.newConnection(this, connections.size(), own));
    }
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
      pacing.offer(connection);
      connection.flush();
    }
    while (turn() < recorder.loadEndNanos() && !control.isStopping()) {}
    recorder.endLoadEarly(recorder.now());
    drain();
  }

  private void connectAll() {
    int mostReady = 0;
    long progressNanos = recorder.now();
    while (wires.readyCount() < wires.size() && !control.isStopping()) {
      long nowNanos = turn();
      if (wires.readyCount() > mostReady) {
        mostReady = wires.readyCount();
        progressNanos = nowNanos;
      } else if (nowNanos - progressNanos > connectNanos) {
        throw new RunException(wires.shortfall());
      }
    }
    control.threadConnected();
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
    long endNanos = recorder.now();
    expire(endNanos, endNanos);
    wires.dropAll("timeout", "no reply by the end of the run");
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
    wires.reconnect();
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
    wires.enforceDeadlines(cutoffNanos, nowNanos - connectNanos - graceNanos);
    expire(cutoffNanos, recorder.now());
    nextSweepNanos = nowNanos + SWEEP_NANOS + SWEEP_NANOS_PER_CONNECTION * wires.size();
  }

  private void expire(long cutoffNanos, long nowNanos) {
    for (Connection connection : connections) {
      pacing.expire(connection, cutoffNanos, nowNanos);
      connection.expire(cutoffNanos, nowNanos);
    }
  }

  void abort(RuntimeException cause) {
    control.fail(cause);
  }

  LoadPlan plan() {
    return plan;
  }

  List<Connection> connections() {
    return connections;
  }

  Pacing pacing() {
    return pacing;
  }

  Recorder recorder() {
    return recorder;
  }

  Operations operations() {
    return operations;
  }

  Wires wires() {
    return wires;
  }

  /** Shared by the thread's connections, and empty between their turns. */
  RespWriter scratch() {
    return scratch;
  }

  Deque<RespWriter> spareBuffers() {
    return spareBuffers;
  }

  boolean logsInItself() {
    return !transport.logsIn();
  }
}
