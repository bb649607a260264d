package io.redquake.harness.load;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.topology.Commands;
import io.redquake.harness.topology.Redirect;
import io.redquake.harness.topology.Router;
import io.redquake.harness.topology.Slots;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespException;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A client of several nodes, with a lane to each. An operation goes to the node of its first key.
 * It waits, for a timeout at most, while that node is down, is stuck or says "not now".
 */
final class RoutedConnection extends Connection {
  /** In a whole run, so that an open loop goes on loading the nodes that are up. */
  private static final int MAX_STALLED = 200_000;

  /** More in a row mean that two nodes disagree for the moment. */
  private static final int MAX_PROMPT_REDIRECTS = 5;

  private static final int KEPT_REQUEST_BYTES = 4 * 1024;

  private final LoadThread thread;
  private final RoutedDestination destination;
  private final Router router;
  private final Actor[] actors;
  private final int number;
  private final boolean closedLoop;
  private final int capacity;
  private final int maxStalled;
  private final Commands commands = new Commands();
  private final Deque<Routed> spare = new ArrayDeque<>();
  private final List<Lane> lanes = new ArrayList<>();
  private @Nullable Lane[] lanesByNode = {};

  /** Told to come back later; they go to their slot's owner at the next sweep. */
  private final Queue<Routed> postponed = new ArrayDeque<>();

  private int size;
  private int stalled;

  RoutedConnection(LoadThread thread, RoutedDestination destination, int number, Actor[] actors) {
    this.thread = thread;
    this.destination = destination;
    this.router = destination.router();
    this.actors = actors;
    this.number = number;
    closedLoop = thread.plan().closedLoop();
    capacity = thread.plan().pipeline() * router.shardCount();
    maxStalled = closedLoop ? 0 : MAX_STALLED / thread.plan().connections();
    router.nodes().stream()
        .filter(node -> destination.readsFromReplicas() || !node.replica())
        .forEach(this::laneTo);
  }

  @Override
  boolean hasRoom() {
    return size < capacity + Math.min(stalled, maxStalled);
  }

  @Override
  boolean isEmpty() {
    return size == 0;
  }

  @Override
  void begin(Mix.Kind kind, long dueNanos, long nowNanos) {
    Routed operation = spare.isEmpty() ? new Routed() : spare.pop();
    size++;
    thread.operations().start(operation, kind, dueNanos, nowNanos);
    operation.routed(false, false);
    operation.mayUseReplica = kind.staleRead() && destination.readsFromReplicas();
    operation.everWritten = false;
    operation.watchLane = null;
    operation.slot = Commands.NO_SLOT;
    actors[operation.member].begin(operation, operation.request);
    beginRound(operation, nowNanos);
  }

  @Override
  void flush() {
    for (int i = 0; i < lanes.size(); i++) {
      Lane lane = lanes.get(i);
      // In a closed loop a busy lane gathers operations until its replies come, for fewer writes.
      if (!closedLoop || !lane.awaitsReply()) {
        lane.pump();
      }
    }
  }

  @Override
  void expire(long cutoffNanos, long nowNanos) {
    stalled = 0;
    for (int i = 0; i < lanes.size(); i++) {
      Lane lane = lanes.get(i);
      if (!lane.isReady()) {
        postponed.addAll(lane.waiting);
        lane.waiting.clear();
      }
      while (!lane.waiting.isEmpty() && lane.waiting.element().roundNanos <= cutoffNanos) {
        giveUp(lane.waiting.remove(), lane, "timeout", "no place within the timeout", nowNanos);
      }
      stalled += lane.countIfStuck(nowNanos);
    }
    while (!postponed.isEmpty()) {
      Routed operation = postponed.remove();
      Lane lane = ownerOf(operation);
      if (operation.roundNanos > cutoffNanos) {
        operation.asking = false;
        // Later operations may have reached the new owner first.
        operation.routed(operation.redirected() || lane != operation.lane, false);
        enqueue(operation, lane);
      } else if (lane.isReady() && operation.round != null && operation.redirects > 0) {
        deliver(operation, operation.round.answers(), lane, nowNanos);
      } else {
        giveUp(
            operation, lane, "connection", lane.endpoint() + ": " + lane.lastFailure(), nowNanos);
      }
    }
    thread.pacing().offer(this);
    flush();
  }

  /** Returns false, having ended the operation, if it must not be written to this lane. */
  boolean beforeWrite(Routed operation, Lane lane, long nowNanos) {
    Lane watchLane = operation.watchLane;
    if (watchLane != null && watchLane.socket() != operation.watchSocket) {
      giveUp(operation, lane, "connection", "it broke while keys were watched", nowNanos);
      return false;
    }
    if (!operation.everWritten) {
      operation.everWritten = true;
      operation.servedNanos = nowNanos;
      operation.dueNanos = closedLoop ? nowNanos : operation.dueNanos;
      thread.operations().written(operation);
    }
    operation.writtenNanos = nowNanos;
    return true;
  }

  /** A lone command has its answer. */
  void answered(Routed operation, ReplyReader reply, Lane lane, long nowNanos) {
    proceed(operation, pass(operation, reply, lane, nowNanos), reply, lane, nowNanos);
  }

  /** All that was written of a round has been answered, perhaps with redirects. */
  void settle(Routed operation, Round round, Lane lane, long nowNanos) {
    if (round.beganWatching()) {
      operation.watchLane = lane;
      operation.watchSocket = lane.socket();
      operation.watchAsked = operation.asking;
    }
    Redirect redirect = round.settle(lane.node.endpoint(), operation.watchLane != null);
    if (redirect == null) {
      operation.watchLane = round.endsWatching() ? null : operation.watchLane;
      deliver(operation, round.answers(), lane, nowNanos);
      return;
    }
    lane.tally.redirected(operation);
    if (round.ranAheadOfItsWatch()) {
      giveUp(operation, lane, "redirect", "commands ran before their redirected WATCH", nowNanos);
      return;
    }
    operation.routed(true, false);
    operation.asking = redirect.kind() == Redirect.Kind.ASK;
    operation.mayUseReplica = false;
    Endpoint named = redirect.node();
    if (++operation.redirects <= MAX_PROMPT_REDIRECTS && named != null) {
      enqueue(operation, laneTo(router.follow(redirect, named)));
    } else {
      operation.redirects = 1;
      router.refreshSoon();
      postponed.add(operation);
      stalled++;
    }
  }

  void refill(Lane answered) {
    thread.pacing().offer(this);
    answered.pump();
    flush();
  }

  void giveUp(Routed operation, Lane lane, String errorKind, String reason, long nowNanos) {
    if (operation.everWritten) {
      thread.operations().endUnknown(operation, errorKind, reason, nowNanos);
    } else {
      thread
          .operations()
          .endUnsent(
              operation.kind, operation.dueNanos, operation.measuredCount(), reason, nowNanos);
    }
    actors[operation.member].abandon(operation, nowNanos);
    release(operation, lane, Step.UNKNOWN, nowNanos);
  }

  private void beginRound(Routed operation, long nowNanos) {
    commands.scan(operation.request.buffer(), 0, operation.request.size());
    int slot = commands.firstSlot();
    if (slot != Commands.NO_SLOT) {
      operation.slot = slot;
    } else if (operation.slot == Commands.NO_SLOT) {
      operation.slot = (int) (number * 10_007L % Slots.COUNT);
    }
    Lane watchLane = operation.watchLane;
    boolean lone =
        commands.count() == 1 && watchLane == null && commands.role(0) != Commands.Role.WATCH;
    operation.round = lone ? null : new Round(operation.request);
    operation.roundNanos = nowNanos;
    operation.redirects = 0;
    operation.asking = watchLane != null && operation.watchAsked;
    enqueue(operation, watchLane == null ? ownerOf(operation) : watchLane);
  }

  private void deliver(Routed operation, List<ReplyReader> replies, Lane lane, long nowNanos) {
    Step step = Step.AWAIT;
    for (int i = 0; i < replies.size() && step == Step.AWAIT; i++) {
      step = pass(operation, replies.get(i), lane, nowNanos);
    }
    proceed(operation, step, replies.getLast(), lane, nowNanos);
  }

  private Step pass(Routed operation, ReplyReader reply, Lane lane, long nowNanos) {
    Actor actor = actors[operation.member];
    operation.routed(operation.redirected(), lane.node.replica());
    operation.request.clear();
    try {
      return actor.onReply(operation, reply, nowNanos, operation.request);
    } catch (RespException e) {
      operation.noteError("unexpected " + e.getMessage());
      actor.abandon(operation, nowNanos);
      return Step.UNKNOWN;
    }
  }

  private void proceed(Routed operation, Step step, ReplyReader last, Lane lane, long nowNanos) {
    if (step == Step.WROTE_MORE) {
      beginRound(operation, nowNanos);
    } else if (step == Step.AWAIT) {
      giveUp(operation, lane, "unexpected", "the workload awaits a reply to no command", nowNanos);
    } else {
      thread.operations().end(operation, step, last, nowNanos);
      release(operation, lane, step, nowNanos);
    }
  }

  private void release(Routed operation, Lane lane, Step step, long nowNanos) {
    lane.tally.ended(operation, step, nowNanos);
    size--;
    if (spare.size() < capacity) {
      operation.request.clearAndShrink(KEPT_REQUEST_BYTES);
      operation.round = null;
      spare.push(operation);
    }
  }

  private void enqueue(Routed operation, Lane lane) {
    operation.lane = lane;
    lane.waiting.add(operation);
    stalled += lane.isReady() && !lane.isStuck() ? 0 : 1;
  }

  private Lane ownerOf(Routed operation) {
    Lane replica = operation.mayUseReplica ? laneTo(router.replica(operation.slot, number)) : null;
    return replica != null && replica.isReady() ? replica : laneTo(router.primary(operation.slot));
  }

  private Lane laneTo(Router.Node node) {
    if (node.index() >= lanesByNode.length) {
      lanesByNode = Arrays.copyOf(lanesByNode, node.index() + 1);
    }
    Lane lane = lanesByNode[node.index()];
    if (lane == null) {
      lane = new Lane(thread, this, router, node, destination.tally(thread, node));
      lanesByNode[node.index()] = lane;
      lanes.add(lane);
      thread.wires().add(lane);
    }
    return lane;
  }
}
