package io.redquake.harness.load;

import io.redquake.harness.topology.Router;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import java.util.ArrayDeque;
import java.util.Queue;

/** A routed connection's wire to one node, with a pipeline of its own. */
final class Lane extends Wire {
  private static final long STUCK_AFTER_NANOS = 50_000_000;
  private static final int MOST_PREFETCHED = 128;

  final Router.Node node;
  final NodeTally tally;
  final Queue<Routed> waiting = new ArrayDeque<>();

  private final RoutedConnection connection;
  private final Router router;
  private final LoadThread thread;
  private final Queue<Routed> inFlight = new ArrayDeque<>();
  private int socket;
  private boolean stuck;

  @SuppressWarnings("UnusedVariable") // keeps the compiler from dropping the reads
  private long prefetched;

  Lane(
      LoadThread thread,
      RoutedConnection connection,
      Router router,
      Router.Node node,
      NodeTally tally) {
    super(thread, node.dial(), greeting(router, node));
    this.thread = thread;
    this.connection = connection;
    this.router = router;
    this.node = node;
    this.tally = tally;
  }

  /** Counts the sockets that this lane has lost. */
  int socket() {
    return socket;
  }

  /** Decides anew whether its node has stopped answering; if so, returns what that holds up. */
  int countIfStuck(long nowNanos) {
    stuck = hasWaitedSince(nowNanos - STUCK_AFTER_NANOS);
    return stuck ? inFlight.size() + waiting.size() : 0;
  }

  boolean isStuck() {
    return stuck;
  }

  /** Writes as many of the waiting operations as the pipeline has room for. */
  void pump() {
    int room = thread.plan().pipeline() - inFlight.size();
    if (waiting.isEmpty() || room == 0 || !isReady()) {
      return;
    }
    RespWriter out = thread.scratch();
    long nowNanos = thread.recorder().now();
    for (; room > 0 && !waiting.isEmpty(); room--) {
      Routed operation = waiting.remove();
      if (connection.beforeWrite(operation, this, nowNanos)) {
        inFlight.add(operation);
        if (operation.round == null) {
          out.raw(operation.request.buffer(), 0, operation.request.size());
        } else {
          operation.round.write(out, operation.asking);
        }
      }
    }
    send(out);
  }

  @Override
  boolean awaitsReply() {
    return !inFlight.isEmpty();
  }

  @Override
  boolean hasWaitedSince(long cutoffNanos) {
    return awaitsReply() && inFlight.element().writtenNanos <= cutoffNanos;
  }

  /** The operations lie all over the heap. Read in one loop, their cache misses overlap. */
  @Override
  void beforeReplies() {
    long sum = 0;
    int left = MOST_PREFETCHED;
    for (Routed operation : inFlight) {
      sum += operation.key + operation.dueNanos + operation.request.buffer()[0];
      if (--left == 0) {
        break;
      }
    }
    prefetched = sum;
  }

  @Override
  void take(ReplyReader reply, long nowNanos) {
    Routed operation = inFlight.element();
    if (operation.round == null && !reply.isError()) {
      connection.answered(inFlight.remove(), reply, this, nowNanos);
      return;
    }
    Round round = operation.round;
    if (round == null) {
      round = new Round(operation.request);
      round.alreadyWritten();
      operation.round = round;
    }
    if (round.take(reply)) {
      connection.settle(inFlight.remove(), round, this, nowNanos);
    }
  }

  @Override
  void mayWrite() {
    connection.refill(this);
  }

  @Override
  void lost(String errorKind, String reason, boolean wasReady, long nowNanos) {
    socket++;
    router.refreshSoon();
    while (!inFlight.isEmpty()) {
      connection.giveUp(inFlight.remove(), this, errorKind, reason, nowNanos);
    }
  }

  @Override
  boolean isWanted() {
    return !waiting.isEmpty() || router.nodes().contains(node);
  }

  private static Greeting greeting(Router router, Router.Node node) {
    if (router.isCluster()) {
      return node.replica() ? Greeting.READONLY : Greeting.PING;
    }
    return node.replica() ? Greeting.PING : Greeting.ROLE;
  }
}
