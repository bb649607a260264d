package io.redquake.server.net;

import io.redquake.server.base.HeapBudget;
import io.redquake.server.base.Log;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Clients;
import io.redquake.server.dispatch.Stats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Closes the clients whose buffers outgrow a limit, so that they harm no other. */
final class BufferLimits {
  private final NetSettings settings;
  private final Clients clients;
  private final Stats stats;
  private final Log log;
  private long totalBytes;

  BufferLimits(NetSettings settings, Clients clients, Stats stats, Log log) {
    this.settings = settings;
    this.clients = clients;
    this.stats = stats;
    this.log = log;
  }

  long totalBytes() {
    return totalBytes;
  }

  void checkInput(Connection connection) {
    if (connection.input.size() + connection.client.transaction().heapBytes()
        > settings.maxQueryBytes.get()) {
      stats.queryLimitDisconnections++;
      close(connection, "its input is over client-query-buffer-limit");
    }
  }

  /** Checks the connection's output, and the buffers of all clients together. */
  void check(Connection connection, long nowMillis) {
    if (connection.closed || connection.broken) {
      return;
    }
    account(connection);
    if (isOverOutputLimit(connection, nowMillis)) {
      stats.outputLimitDisconnections++;
      close(connection, "its output is over client-output-buffer-limit");
    } else if (totalBytes > totalLimit()) {
      evictLargest();
    }
  }

  void forget(Connection connection) {
    totalBytes -= connection.accountedBytes;
    connection.accountedBytes = 0;
  }

  private void account(Connection connection) {
    long bytes = connection.heapBytes();
    totalBytes += bytes - connection.accountedBytes;
    connection.accountedBytes = bytes;
  }

  private long totalLimit() {
    long configured = settings.maxClientBytes.get();
    return configured == 0
        ? HeapBudget.BUFFER_BYTES
        : Math.min(configured, HeapBudget.BUFFER_BYTES);
  }

  private boolean isOverOutputLimit(Connection connection, long nowMillis) {
    OutputLimits limits = settings.outputLimits.get();
    OutputLimits.Limit limit =
        connection.client.role() == Client.Role.REPLICA
            ? limits.replica()
            : connection.client.subscriptions() > 0 ? limits.pubsub() : limits.normal();
    long bytes = connection.unsentBytes();
    if (limit.softBytes() == 0 || bytes < limit.softBytes()) {
      connection.overSoftLimitSinceMillis = 0;
    } else if (connection.overSoftLimitSinceMillis == 0) {
      connection.overSoftLimitSinceMillis = nowMillis;
    } else if (nowMillis - connection.overSoftLimitSinceMillis > 1_000 * limit.softSeconds()) {
      return true;
    }
    return limit.hardBytes() > 0 && bytes >= limit.hardBytes();
  }

  private void evictLargest() {
    List<Connection> candidates = new ArrayList<>();
    for (Client client : clients.all()) {
      if (client.link() instanceof Connection connection && !connection.broken) {
        connection.trim();
        account(connection);
        if (!client.labels().noEvict) {
          candidates.add(connection);
        }
      }
    }
    candidates.sort(Comparator.comparingLong(connection -> connection.accountedBytes));
    while (totalBytes > totalLimit() && !candidates.isEmpty()) {
      stats.evictedClients++;
      close(candidates.removeLast(), "the buffers of all clients are over their limit");
    }
  }

  private void close(Connection connection, String reason) {
    log.warning("Closing " + connection.remoteAddress() + ": " + reason);
    forget(connection);
    connection.close();
  }
}
