package io.redquake.server.net;

import io.redquake.server.base.Log;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Clients;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Dispatcher;
import io.redquake.server.store.Prefetcher;

/** Turns a connection's input into commands: parse a batch, touch its keys, then run it. */
final class Requests {
  private final NetSettings settings;
  private final CommandTable commands;
  private final Dispatcher dispatcher;
  private final Clients clients;
  private final BufferLimits limits;
  private final Log log;
  private boolean stopped;

  Requests(
      NetSettings settings,
      CommandTable commands,
      Dispatcher dispatcher,
      Clients clients,
      BufferLimits limits,
      Log log) {
    this.settings = settings;
    this.commands = commands;
    this.dispatcher = dispatcher;
    this.clients = clients;
    this.limits = limits;
    this.log = log;
  }

  void stop() {
    stopped = true;
  }

  /** On an I/O thread: parses the first batch, which {@link #execute} will find ready. */
  void parseAhead(Connection connection) {
    if (takesRequests(connection) && connection.input.size() > 0) {
      parse(connection, connection.ownBatch());
      connection.parsedAhead = true;
    }
  }

  /** Runs all whole requests, unless the client blocks first. */
  void execute(Connection connection, Scratch scratch, long nowMillis) {
    if (connection.closed || connection.executing) {
      return;
    }
    connection.executing = true;
    try {
      boolean more = true;
      while (more && connection.input.size() > 0 && takesRequests(connection)) {
        RequestBatch batch =
            connection.parsedAhead ? connection.ownBatch() : parse(connection, scratch.batch);
        connection.parsedAhead = false;
        more = run(connection, batch, scratch.prefetcher) || connection.receiveLargeValue(scratch);
        if (connection.input.isOwn()) {
          batch.release();
        }
        limits.check(connection, nowMillis);
      }
      if (connection.input.keepRest(connection.parser.wantedBytes())) {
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
      connection.flushSoon();
    }
  }

  private boolean takesRequests(Connection connection) {
    return !stopped && !connection.closing && !connection.client.isBlocked();
  }

  private RequestBatch parse(Connection connection, RequestBatch batch) {
    Input input = connection.input;
    connection.parser.setLimits(
        settings.maxBulkBytes.get(), !clients.needsLogin(connection.client));
    connection.parser.parse(input.bytes, input.start, input.end, batch);
    batch.findCommands(commands);
    return batch;
  }

  /** Returns whether there may be more whole requests. */
  private boolean run(Connection connection, RequestBatch batch, Prefetcher prefetcher) {
    Client client = connection.client;
    if (batch.size() > 1) {
      batch.prefetchKeys(prefetcher, client.db());
    }
    dispatcher.refreshTime();
    boolean lends = batch.size() == 1 && connection.input.canLend();
    if (lends) {
      client.call().lend(connection.input.bytes);
    }
    int done = 0;
    while (done < batch.size() && takesRequests(connection)) {
      batch.load(done, client.call());
      if (batch.command(done) == null && isHttp(client.call().arg(0))) {
        log.warning("Closing " + connection.remoteAddress() + ": it sent an HTTP request");
        connection.close();
      } else if (dispatcher.process(client, batch.command(done), batch.repeats(done))) {
        done++;
      }
    }
    connection.input.start = batch.inputStart(done);
    byte[] spare = lends ? client.call().endLoan() : null;
    if (spare != null) {
      connection.input.exchange(spare);
    }
    if (done < batch.size()) {
      connection.parser.reset();
    }
    String error = batch.error();
    if (error != null) {
      client.reply().error(error);
      connection.closeAfterReply();
    }
    return done > 0;
  }

  /** A web page can make a browser post commands to a server on loopback. */
  private static boolean isHttp(Slice name) {
    return name.is("post") || name.is("host:");
  }
}
