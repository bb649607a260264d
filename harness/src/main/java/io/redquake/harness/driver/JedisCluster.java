package io.redquake.harness.driver;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.reports.facts.Fact;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.CommandObject;
import redis.clients.jedis.Connection;
import redis.clients.jedis.StaticCommandFlagsRegistry;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.executors.ClusterCommandExecutor;
import redis.clients.jedis.providers.ClusterConnectionProvider;

/** What is behind Jedis's cluster client: one command at a time, with redirects and retries. */
final class JedisCluster extends ClusterCommandExecutor {
  private final LongAdder brokenOff = new LongAdder();
  private final Consumer<Fact> notes;

  JedisCluster(
      ClusterConnectionProvider pools, int maxAttempts, Duration timeout, Consumer<Fact> notes) {
    super(
        pools,
        maxAttempts,
        timeout.multipliedBy(maxAttempts),
        StaticCommandFlagsRegistry.registry());
    this.notes = notes;
  }

  ApplicationThread.Work workFor(ClientTransport.Reporter reporter) {
    RespWriter encoded = new RespWriter();
    return requests -> {
      for (Request request : requests) {
        JedisValues.encode(call(request), request, encoded);
        // Nothing can overtake it, so a redirect changes no order.
        reporter.replied(encoded, false);
        encoded.clearAndShrink(ClientTransport.KEPT_REPLY_BYTES);
      }
    };
  }

  @Override
  public void close() {
    if (maxAttempts > 1 && brokenOff.sum() > 0) {
      notes.accept(
          new Fact.Note(
              ("Jedis lost its connection during %,d commands, and tried them again while it had"
                      + " attempts left. A write can so be applied twice, through no fault of the"
                      + " server; load.driver.max-attempts=1 prevents it.")
                  .formatted(brokenOff.sum())));
    }
    super.close();
  }

  /** Called for every attempt. */
  @Override
  protected <T> T execute(Connection connection, CommandObject<T> command) {
    // A socket that the harness closed must not pass for a fault that calls for a retry.
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
    try {
      return super.execute(connection, command);
    } catch (JedisConnectionException e) {
      brokenOff.add(Thread.currentThread().isInterrupted() ? 0 : 1);
      throw e;
    }
  }

  private @Nullable Object call(Request request) {
    var command = new CommandObject<>(JedisValues.arguments(request), BuilderFactory.RAW_OBJECT);
    try {
      if (!request.name().equals("ping")) {
        return executeCommand(command);
      }
      // Jedis would ask every primary, and one that is down would keep the load from the others.
      try (Connection any = provider.getConnection()) {
        return any.executeCommand(command);
      }
    } catch (JedisDataException error) {
      return error;
    }
  }
}
