package io.redquake.harness.driver;

import io.redquake.harness.topology.Commands;
import io.redquake.protocol.resp.RespWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.providers.ConnectionProvider;

/** Borrows a connection for each pipeline of commands, and keeps it from WATCH to EXEC. */
final class JedisPipelines implements ApplicationThread.Work {
  private final ConnectionProvider pool;
  private final ClientTransport.Reporter reporter;
  private final RespWriter encoded = new RespWriter();
  private @Nullable Connection borrowed;
  private boolean watching;
  private boolean queueing;

  JedisPipelines(ConnectionProvider pool, ClientTransport.Reporter reporter) {
    this.pool = pool;
    this.reporter = reporter;
  }

  @Override
  public void perform(List<Request> requests) {
    Connection connection = borrowed == null ? pool.getConnection() : borrowed;
    borrowed = connection;
    List<Object> replies = exchange(connection, requests);
    if (!watching && !queueing) {
      borrowed = null;
      connection.close();
    }
    for (int i = 0; i < replies.size(); i++) {
      JedisValues.encode(replies.get(i), requests.get(i), encoded);
    }
    reporter.replied(encoded, false);
    encoded.clearAndShrink(ClientTransport.KEPT_REPLY_BYTES);
  }

  @Override
  public void end() {
    try {
      if (borrowed != null) {
        borrowed.setBroken();
        borrowed.close();
      }
    } catch (JedisException notReplaced) {
      // The pool dials for a new connection at once, and the server may be down.
    }
  }

  private List<Object> exchange(Connection connection, List<Request> requests) {
    boolean blocks = false;
    for (Request request : requests) {
      follow(request.role());
      blocks |= JedisValues.blocks(request);
      connection.sendCommand(JedisValues.arguments(request));
    }
    if (blocks) {
      connection.setTimeoutInfinite();
    }
    List<Object> replies = connection.getMany(requests.size());
    if (blocks) {
      connection.rollbackTimeout();
    }
    return replies;
  }

  private void follow(Commands.Role command) {
    switch (command) {
      case WATCH -> watching = true;
      case UNWATCH -> watching = false;
      case MULTI -> queueing = true;
      case EXEC, DISCARD -> {
        watching &= !queueing;
        queueing = false;
      }
      default -> {}
    }
  }
}
