package io.redquake.harness.topology;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.topology.Commands.Role;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A session on a cluster. A command goes to its key's primary, one without a key to where the last
 * one went, and scripts and functions to every primary. Outside transactions it follows redirects.
 */
final class ClusterSession implements Session {
  private static final byte[] OK = "+OK\r\n".getBytes(US_ASCII);
  private static final long RETRY_NANOS = 10_000_000;

  /**
   * Replies that are due from each of {@code nodes}; from none for one that is made up.
   *
   * @param command kept if it may be sent again
   * @param afterMulti whether the reply to a MULTI that was held back comes first
   */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Due(List<Endpoint> nodes, byte @Nullable [] command, boolean afterMulti) {}

  private final List<Endpoint> primaries;
  private final Endpoint[] owners = new Endpoint[Slots.COUNT];
  private final Duration timeout;
  private final Map<Endpoint, Session> sessions = new ConcurrentHashMap<>();
  private final Commands commands = new Commands();
  private final Queue<Due> due = new ArrayDeque<>();
  private Endpoint last;
  private boolean multiHeldBack;
  private boolean inMulti;
  private volatile boolean closed;

  ClusterSession(Layout layout, Duration timeout) {
    this.timeout = timeout;
    primaries = layout.primaries();
    last = primaries.getFirst();
    Arrays.fill(owners, last);
    for (Layout.Shard shard : layout.shards()) {
      shard
          .slots()
          .forEach(run -> Arrays.fill(owners, run.first(), run.last() + 1, shard.primary()));
    }
  }

  @Override
  public void send(RespWriter request) {
    commands.scan(request.buffer(), 0, request.size());
    Map<Endpoint, RespWriter> parts = new HashMap<>();
    for (int i = 0; i < commands.count(); i++) {
      Role role = commands.role(i);
      if (role == Role.MULTI && !inMulti) {
        // Its node is not known before the first key.
        multiHeldBack = true;
        inMulti = true;
        due.add(new Due(List.of(), null, false));
        continue;
      }
      boolean keyed = commands.firstKey(i) != 0;
      if (keyed && (multiHeldBack || !inMulti)) {
        last = owners[commands.slot(i)];
      }
      List<Endpoint> nodes = role == Role.EVERYWHERE && !inMulti ? primaries : List.of(last);
      byte[] command =
          Arrays.copyOfRange(request.buffer(), commands.start(i), commands.start(i + 1));
      for (Endpoint node : nodes) {
        RespWriter part = parts.computeIfAbsent(node, _ -> new RespWriter());
        (multiHeldBack ? part.command("MULTI") : part).raw(command);
      }
      boolean movable = !inMulti && role != Role.WATCH && keyed;
      due.add(new Due(nodes, movable ? command : null, multiHeldBack));
      multiHeldBack = false;
      inMulti &= role != Role.EXEC && role != Role.DISCARD;
    }
    parts.forEach((node, part) -> session(node).send(part));
  }

  @Override
  public ReplyReader receive() {
    Due next = due.remove();
    ReplyReader reply = null;
    for (Endpoint node : next.nodes) {
      if (next.afterMulti) {
        session(node).receive();
      }
      ReplyReader own = session(node).receive();
      reply = reply == null || own.isError() ? own : reply;
    }
    if (reply == null) {
      return new ReplyReader().wrap(OK, 0, OK.length);
    }
    return next.command == null
        ? reply
        : followRedirects(next.command, reply, next.nodes.getFirst());
  }

  @Override
  public void close() {
    closed = true;
    sessions.values().forEach(Session::close);
  }

  /** On connections of their own, since the others have replies queued. */
  private ReplyReader followRedirects(byte[] command, ReplyReader first, Endpoint sender) {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    ReplyReader reply = first;
    Endpoint owner = sender;
    for (Redirect redirect = Redirect.in(reply, owner);
        redirect != null && !closed && System.nanoTime() - deadlineNanos < 0;
        redirect = Redirect.in(reply, owner)) {
      Endpoint node = redirect.node() == null ? owner : redirect.node();
      switch (redirect.kind()) {
        case LATER -> LockSupport.parkNanos(RETRY_NANOS);
        case MOVED -> {
          owner = node;
          owners[redirect.slot()] = node;
        }
        case ASK -> {}
      }
      try (Session aside = SocketSession.open(node, timeout)) {
        if (redirect.kind() == Redirect.Kind.ASK) {
          aside.call("ASKING");
        }
        aside.send(new RespWriter().raw(command));
        reply = aside.receive().copy();
      }
    }
    return reply;
  }

  private Session session(Endpoint node) {
    if (closed) {
      throw new RunException("The connection to the cluster is closed");
    }
    return sessions.computeIfAbsent(node, _ -> SocketSession.open(node, timeout));
  }
}
