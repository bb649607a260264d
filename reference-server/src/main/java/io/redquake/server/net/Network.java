package io.redquake.server.net;

import io.redquake.server.base.Log;
import io.redquake.server.base.Slice;
import io.redquake.server.config.Config;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Clients;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Dispatcher;
import io.redquake.server.dispatch.Stats;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/** Accepts connections, turns their input into commands, and sends the replies. */
public final class Network {
  private static final int MAX_ACCEPTS_PER_TURN = 1_000;

  private static final String PROTECTED_MODE =
      "-DENIED Redis is running in protected mode: no password is set, so only connections over"
          + " loopback are accepted. Set requirepass or, on a network that you trust, set"
          + " protected-mode to no.\r\n";

  final Clients clients;
  private final NetSettings settings;
  private final CommandTable commands;
  private final Dispatcher dispatcher;
  private final Stats stats;
  private final Log log;
  private final Selector selector;
  private final Listeners listeners;
  private final BufferLimits limits;
  private final List<Turn> turns = new ArrayList<>();
  private final List<Connection> unflushed = new ArrayList<>();
  private final Queue<Connection> resumed = new ArrayDeque<>();
  private final List<Runnable> beforeReplies = new ArrayList<>();
  private boolean stopped;
  private int nesting;
  private long nowMillis;

  /** What one call of {@link #poll} needs; a script that runs long polls from inside another. */
  private static final class Turn implements Consumer<SelectionKey> {
    final Scratch scratch = new Scratch();
    final List<SelectionKey> ready = new ArrayList<>();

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
    this.commands = commands;
    this.dispatcher = dispatcher;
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
  }

  public NetSettings settings() {
    return settings;
  }

  public void listen(boolean anyFreePort) {
    listeners.open(anyFreePort);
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
        serve(turn.ready.get(i), turn.scratch);
      }
      for (int left = resumed.size(); left > 0 && !resumed.isEmpty(); left--) {
        execute(resumed.remove(), turn.scratch);
      }
    } finally {
      nesting--;
      turn.ready.clear();
    }
  }

  private Turn turn() {
    if (nesting == turns.size()) {
      turns.add(new Turn());
    }
    return turns.get(nesting);
  }

  private void serve(SelectionKey key, Scratch scratch) {
    if (!key.isValid()) {
      return;
    }
    if (!(key.attachment() instanceof Connection connection)) {
      accept((ServerSocketChannel) key.channel());
    } else if (connection.executing) {
      connection.updateInterest();
    } else {
      if (key.isWritable()) {
        flushSoon(connection);
      }
      if (key.isReadable() && !connection.closing) {
        connection.receive(scratch, scratch.input);
        connection.lastActiveMillis = nowMillis;
        stats.reads++;
        stats.inputBytes += connection.transferred;
        execute(connection, scratch);
      }
    }
  }

  private void execute(Connection connection, Scratch scratch) {
    if (connection.closed || connection.executing) {
      return;
    }
    connection.executing = true;
    try {
      boolean more = true;
      while (more && connection.input.size() > 0 && takesRequests(connection)) {
        more = executeBatch(connection, scratch);
      }
      if (connection.input.bytes != scratch.input) {
        scratch.batch.release();
      }
      if (connection.input.keepRest()) {
        connection.client.call().release();
      }
    } catch (OutOfMemoryError e) {
      connection.broken = true;
    } finally {
      connection.executing = false;
    }
    limits.checkInput(connection);
    if (connection.broken) {
      connection.close();
    } else {
      flushSoon(connection);
    }
  }

  void stopExecuting() {
    stopped = true;
  }

  private boolean takesRequests(Connection connection) {
    return !stopped && !connection.closing && !connection.client.isBlocked();
  }

  /** Returns whether there may be more whole requests. */
  private boolean executeBatch(Connection connection, Scratch scratch) {
    Client client = connection.client;
    Input input = connection.input;
    RequestBatch batch = scratch.batch;
    connection.parser.setLimits(settings.maxBulkBytes.get(), !clients.needsLogin(client));
    connection.parser.parse(input.bytes, input.start, input.end, batch);
    batch.findCommands(commands);
    if (batch.size() > 1) {
      batch.prefetchKeys(scratch.prefetcher, client.db());
    }
    dispatcher.refreshTime();
    int done = 0;
    while (done < batch.size() && takesRequests(connection)) {
      batch.load(done, client.call());
      if (batch.command(done) == null && isHttp(client.call().arg(0))) {
        log.warning("Closing " + connection.remoteAddress() + ": it sent an HTTP request");
        connection.close();
      } else if (dispatcher.process(client, batch.command(done))) {
        done++;
      }
    }
    input.start = batch.inputStart(done);
    if (done < batch.size()) {
      connection.parser.reset();
    }
    String error = batch.error();
    if (error != null) {
      client.reply().error(error);
      connection.closeAfterReply();
    }
    limits.check(connection, nowMillis);
    return done > 0;
  }

  /** A web page can make a browser post commands to a server on loopback. */
  private static boolean isHttp(Slice name) {
    return name.is("post") || name.is("host:");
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

  /** Sends the replies of this turn. */
  void flush() {
    for (int i = 0; i < beforeReplies.size(); i++) {
      beforeReplies.get(i).run();
    }
    Scratch scratch = turn().scratch;
    for (int i = 0; i < unflushed.size(); i++) {
      Connection connection = unflushed.get(i);
      connection.flushQueued = false;
      if (!connection.closed && !connection.executing) {
        connection.send(scratch);
        afterSend(connection);
      }
    }
    unflushed.clear();
  }

  private void afterSend(Connection connection) {
    if (connection.transferred > 0) {
      stats.writes++;
      stats.outputBytes += connection.transferred;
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
    listeners.setAccepting(true);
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

  private void accept(ServerSocketChannel listener) {
    try {
      for (int i = 0; i < MAX_ACCEPTS_PER_TURN; i++) {
        SocketChannel channel = listener.accept();
        if (channel == null) {
          return;
        }
        admit(channel);
      }
    } catch (IOException e) {
      log.warning("Accepting a connection failed: " + e.getMessage());
      listeners.setAccepting(false);
    }
  }

  private void admit(SocketChannel channel) throws IOException {
    try {
      channel.configureBlocking(false);
      if (clients.size() >= settings.maxClients.get()) {
        reject(channel, "-ERR max number of clients reached\r\n");
        return;
      }
      if (channel.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY)) {
        if (settings.protectedMode.get()
            && clients.password().isEmpty()
            && !channel.socket().getInetAddress().isLoopbackAddress()) {
          reject(channel, PROTECTED_MODE);
          return;
        }
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        channel.setOption(StandardSocketOptions.SO_KEEPALIVE, settings.keepAliveSeconds.get() > 0);
      }
      SelectionKey key = channel.register(selector, SelectionKey.OP_READ);
      key.attach(new Connection(this, channel, key));
    } catch (IOException | OutOfMemoryError goneAlready) {
      channel.close();
    }
  }

  private void reject(SocketChannel channel, String reply) throws IOException {
    stats.rejectedConnections++;
    channel.write(ByteBuffer.wrap(Slice.of(reply).bytes()));
    channel.close();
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
    listeners.close();
    for (SelectionKey key : selector.keys()) {
      key.channel().close();
    }
    selector.close();
  }
}
