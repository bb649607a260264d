package io.redquake.server.net;

import io.redquake.server.base.Log;
import io.redquake.server.config.Config;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Clients;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Dispatcher;
import io.redquake.server.dispatch.Stats;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/** Accepts connections, turns their input into commands, and sends the replies. */
public final class Network {
  final Clients clients;
  final Poller poller;
  final SpareArrays spareArrays = new SpareArrays();
  private final NetSettings settings;
  private final Acceptor acceptor;
  private final Requests requests;
  private final IoThreads ioThreads = new IoThreads();
  private final Stats stats;
  private final Log log;
  private final Listeners listeners;
  private final BufferLimits limits;
  private final List<Turn> turns = new ArrayList<>();
  private final List<Connection> unflushed = new ArrayList<>();
  private final Queue<Connection> resumed = new ArrayDeque<>();
  private final List<Runnable> beforeReplies = new ArrayList<>();

  private int nesting;
  private long nowMillis;

  /** What one call of {@link #poll} needs; a script that runs long polls from inside another. */
  private static final class Turn implements Consumer<SelectionKey> {
    final Scratch scratch = new Scratch(Input.LARGE_BYTES);
    final List<SelectionKey> ready = new ArrayList<>();
    final List<Connection> readable = new ArrayList<>();
    final List<Connection> writable = new ArrayList<>();

    @Override
    public void accept(SelectionKey key) {
      ready.add(key);
    }
  }

  public Network(
      Config config,
      CommandTable commands,
      Dispatcher dispatcher,
      Clients clients,
      Stats stats,
      Log log) {
    this.clients = clients;
    this.stats = stats;
    this.log = log;
    settings = new NetSettings(config);
    poller = new Poller(log, this::afterSend);
    listeners = new Listeners(settings, poller.selector);
    limits = new BufferLimits(settings, clients, stats, log);
    acceptor = new Acceptor(this, stats, log);
    requests = new Requests(settings, commands, dispatcher, clients, limits, log);
  }

  public NetSettings settings() {
    return settings;
  }

  public void listen(boolean anyFreePort) {
    listeners.open(anyFreePort);
    ioThreads.start(settings.ioThreads.get());
    HeapIo.linkInBackground();
    if (settings.ioUring.get() && settings.ioThreads.get() == 1) {
      poller.allowRing();
    }
  }

  /** Runs before any reply leaves, once for all commands of a turn: the place for group commit. */
  public void beforeReplies(Runnable hook) {
    beforeReplies.add(hook);
  }

  /** Ends a wait in {@link #poll}; any thread may call it. */
  void wakeUp() {
    poller.selector.wakeup();
  }

  /** Waits for up to {@code timeoutMillis}, which may be 0, and runs the commands that came. */
  void poll(long timeoutMillis) throws IOException {
    Turn turn = turn();
    nesting++;
    try {
      poller.await(resumed.isEmpty() && unflushed.isEmpty() ? timeoutMillis : 0, turn);
      nowMillis = System.currentTimeMillis();
      for (int i = 0; i < turn.ready.size(); i++) {
        sort(turn.ready.get(i), turn);
      }
      read(turn.readable, turn.scratch);
      if (poller.ring != null) {
        read(poller.ring, turn.scratch);
      }
      for (int left = resumed.size(); left > 0 && !resumed.isEmpty(); left--) {
        execute(resumed.remove(), turn.scratch);
      }
    } finally {
      nesting--;
      turn.ready.clear();
      turn.readable.clear();
    }
  }

  private Turn turn() {
    if (nesting == turns.size()) {
      turns.add(new Turn());
    }
    return turns.get(nesting);
  }

  private void sort(SelectionKey key, Turn turn) {
    if (!key.isValid()) {
      return;
    }
    if (!(key.attachment() instanceof Connection connection)) {
      acceptor.accept(key);
      poller.keysChanged();
    } else if (connection.executing) {
      connection.updateInterest();
    } else {
      int ready = key.readyOps();
      if ((ready & SelectionKey.OP_WRITE) != 0) {
        flushSoon(connection);
      }
      if ((ready & SelectionKey.OP_READ) != 0 && !connection.closing) {
        turn.readable.add(connection);
      }
    }
  }

  private void read(List<Connection> readable, Scratch scratch) {
    if (settings.ioThreadsDoReads.get() && ioThreads.areWorthWaking(readable.size())) {
      ioThreads.run(readable, this::receiveAndParse);
      stats.threadedReads += readable.size();
      stats.reads += readable.size();
      // In the queue they are answered even if one of them starts a long script.
      resumed.addAll(readable);
      return;
    }
    for (int i = 0; i < readable.size(); i++) {
      Connection connection = readable.get(i);
      poller.noteRead(connection, receiveAndExecute(connection, scratch));
    }
  }

  private void read(RingSockets ring, Scratch scratch) {
    for (int left = ring.readableCount(); left > 0; left--) {
      Connection connection = ring.nextReadable();
      // If the selector has served it, another read could find its end before its replies leave.
      if (connection != null && connection.seat.arrived.size() > 0) {
        receiveAndExecute(connection, scratch);
      }
    }
  }

  private int receiveAndExecute(Connection connection, Scratch scratch) {
    if (!connection.closing) {
      connection.receive(scratch);
    }
    connection.lastActiveMillis = nowMillis;
    stats.reads++;
    return execute(connection, scratch);
  }

  /** Returns how many bytes the connection has received for this. */
  private int execute(Connection connection, Scratch scratch) {
    requests.execute(connection, scratch, nowMillis);
    int bytes = connection.takeReceivedBytes();
    stats.inputBytes += bytes;
    connection.wakeWhenWorthIt();
    return bytes;
  }

  private void receiveAndParse(Connection connection, Scratch scratch) {
    connection.receive(scratch);
    connection.lastActiveMillis = nowMillis;
    requests.parseAhead(connection);
  }

  void stopExecuting() {
    requests.stop();
  }

  void flushSoon(Connection connection) {
    if (!connection.flushQueued) {
      connection.flushQueued = true;
      unflushed.add(connection);
    }
  }

  void resume(Connection connection) {
    resumed.add(connection);
  }

  void prepareReplies() {
    for (int i = 0; i < beforeReplies.size(); i++) {
      beforeReplies.get(i).run();
    }
  }

  /** Sends the replies of this turn. */
  void flush() {
    flushBeforePoll();
    if (poller.ring != null) {
      poller.ring.finishSends();
    }
  }

  /** As {@link #flush}, but may leave replies to a {@link #poll} that must follow at once. */
  void flushBeforePoll() {
    prepareReplies();
    Turn turn = turn();
    for (int i = 0; i < unflushed.size(); i++) {
      Connection connection = unflushed.get(i);
      connection.flushQueued = false;
      if (!connection.closed && !connection.executing) {
        turn.writable.add(connection);
      }
    }
    unflushed.clear();
    send(turn.writable, turn.scratch);
    turn.writable.clear();
  }

  private void send(List<Connection> writable, Scratch scratch) {
    if (ioThreads.areWorthWaking(writable.size())) {
      ioThreads.run(writable, Connection::send);
      stats.threadedWrites += writable.size();
      writable.forEach(this::afterSend);
      return;
    }
    for (int i = 0; i < writable.size(); i++) {
      Connection connection = writable.get(i);
      if (poller.ring == null || !poller.ring.queueSend(connection)) {
        connection.send(scratch);
        afterSend(connection);
      }
    }
  }

  private void afterSend(Connection connection) {
    if (connection.sentBytes > 0) {
      stats.writes++;
      stats.outputBytes += connection.sentBytes;
      connection.sentBytes = 0;
      connection.lastActiveMillis = nowMillis;
    }
    if (connection.broken || (connection.closing && connection.unsentBytes() == 0)) {
      connection.close();
    } else {
      connection.updateInterest();
      limits.check(connection, nowMillis);
    }
  }

  /** What the buffers of all clients take. */
  public long bufferBytes() {
    return limits.totalBytes();
  }

  /** The connections that io_uring serves just now. */
  public int ringClients() {
    return poller.ring == null ? 0 : poller.ring.size();
  }

  /** Closes idle clients and gives back the buffers of quiet ones. About once a second. */
  public void tidy() {
    listeners.resumeAccepting();
    poller.keysChanged();
    spareArrays.tidy();
    nowMillis = System.currentTimeMillis();
    long timeoutMillis = 1_000L * settings.idleTimeoutSeconds.get();
    for (Client client : clients.all()) {
      if (client.link() instanceof Connection connection) {
        long idleMillis = nowMillis - connection.lastActiveMillis;
        boolean waits =
            client.isBlocked()
                || client.subscriptions() > 0
                || client.isMonitor()
                || client.role() != Client.Role.NORMAL;
        if (timeoutMillis > 0 && idleMillis > timeoutMillis && !waits) {
          connection.close();
        } else {
          connection.trimIfUnused();
          // So that a slow sender is not taken for an idle one, and its input is counted.
          connection.wakeAt(1);
        }
        limits.check(connection, nowMillis);
      }
    }
  }

  void forget(Connection connection) {
    clients.disconnect(connection.client);
    limits.forget(connection);
    poller.forget(connection);
    try {
      connection.channel.close();
    } catch (IOException e) {
      log.write(Log.Level.VERBOSE, "Closing a connection failed: " + e.getMessage());
    }
  }

  public void close() throws IOException {
    ioThreads.stop();
    listeners.close();
    poller.close();
  }
}
