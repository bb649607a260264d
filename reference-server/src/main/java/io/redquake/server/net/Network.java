package io.redquake.server.net;

import io.redquake.server.base.Log;
import io.redquake.server.config.Config;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Clients;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Dispatcher;
import io.redquake.server.dispatch.Stats;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/** Accepts connections, turns their input into commands, and sends the replies. */
public final class Network {

  final Clients clients;
  private final NetSettings settings;
  private final Acceptor acceptor;
  private final Requests requests;
  private final IoThreads ioThreads = new IoThreads();
  private final Stats stats;
  private final Log log;
  private final Selector selector;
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
    final Scratch scratch = new Scratch(Scratch.SHARED_INPUT_BYTES);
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
    try {
      selector = Selector.open();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    listeners = new Listeners(settings, selector);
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
  }

  /** Runs before any reply leaves, once for all commands of a turn: the place for group commit. */
  public void beforeReplies(Runnable hook) {
    beforeReplies.add(hook);
  }

  /** Ends a wait in {@link #poll}; any thread may call it. */
  void wakeUp() {
    selector.wakeup();
  }

  /** Waits for up to {@code timeoutMillis}, which may be 0, and runs the commands that came. */
  void poll(long timeoutMillis) throws IOException {
    Turn turn = turn();
    nesting++;
    try {
      if (timeoutMillis == 0 || !resumed.isEmpty() || !unflushed.isEmpty()) {
        selector.selectNow(turn);
      } else {
        selector.select(turn, timeoutMillis);
      }
      nowMillis = System.currentTimeMillis();
      for (int i = 0; i < turn.ready.size(); i++) {
        sort(turn.ready.get(i), turn);
      }
      read(turn.readable, turn.scratch);
      for (int left = resumed.size(); left > 0 && !resumed.isEmpty(); left--) {
        requests.execute(resumed.remove(), turn.scratch, nowMillis);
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
    boolean threaded = settings.ioThreadsDoReads.get() && ioThreads.areWorthWaking(readable.size());
    if (threaded) {
      ioThreads.run(readable, this::receiveAndParse);
      stats.threadedReads += readable.size();
    }
    for (int i = 0; i < readable.size(); i++) {
      Connection connection = readable.get(i);
      if (!threaded && !connection.closing) {
        connection.receive(scratch);
      }
      connection.lastActiveMillis = nowMillis;
      stats.reads++;
      requests.execute(connection, scratch, nowMillis);
      stats.inputBytes += connection.takeReceivedBytes();
    }
  }

  private void receiveAndParse(Connection connection, Scratch scratch) {
    connection.receive(scratch);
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
    boolean threaded = ioThreads.areWorthWaking(turn.writable.size());
    if (threaded) {
      ioThreads.run(turn.writable, Connection::send);
      stats.threadedWrites += turn.writable.size();
    }
    for (int i = 0; i < turn.writable.size(); i++) {
      if (!threaded) {
        turn.writable.get(i).send(turn.scratch);
      }
      afterSend(turn.writable.get(i));
    }
    turn.writable.clear();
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

  /** Closes idle clients and gives back the buffers of quiet ones. About once a second. */
  public void tidy() {
    listeners.resumeAccepting();
    nowMillis = System.currentTimeMillis();
    long timeoutMillis = 1_000L * settings.idleTimeoutSeconds.get();
    for (Client client : clients.all()) {
      if (client.link() instanceof Connection connection) {
        long idleMillis = nowMillis - connection.lastActiveMillis;
        boolean waits = client.isBlocked() || client.subscriptions() > 0 || client.isMonitor();
        if (timeoutMillis > 0 && idleMillis > timeoutMillis && !waits) {
          connection.close();
        } else {
          connection.trimIfUnused();
        }
        limits.check(connection, nowMillis);
      }
    }
  }

  void forget(Connection connection, SocketChannel channel) {
    clients.disconnect(connection.client);
    limits.forget(connection);
    try {
      channel.close();
    } catch (IOException e) {
      log.write(Log.Level.VERBOSE, "Closing a connection failed: " + e.getMessage());
    }
  }

  public void close() throws IOException {
    ioThreads.stop();
    listeners.close();
    for (SelectionKey key : selector.keys()) {
      key.channel().close();
    }
    selector.close();
  }
}
