package io.redquake.harness.driver;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.resource.ClientResources;
import io.redquake.harness.client.Sockets;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.api.RunException;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** A run's Lettuce client. It counts what Lettuce hides, since that may explain a violation. */
final class LettuceClients implements RedisConnectionStateListener, AutoCloseable {
  private final AbstractRedisClient client;
  private final ClientResources resources;
  private final boolean reconnects;
  private final Consumer<Fact> notes;
  private final LongAdder lost = new LongAdder();
  private final LongAdder resent = new LongAdder();

  LettuceClients(
      AbstractRedisClient client,
      ClientResources resources,
      boolean reconnects,
      Consumer<Fact> notes) {
    this.client = client;
    this.resources = resources;
    this.reconnects = reconnects;
    this.notes = notes;
    client.addListener(this);
  }

  Driver.Clients onOneServer(RedisClient single, RedisURI uri) {
    try {
      // Lettuce loads its classes now. On a busy machine that would use up the time for connecting.
      single.connect(ByteArrayCodec.INSTANCE, uri).close();
    } catch (RedisException unreachable) {
      // The load's own connections try again, and say why.
    }
    return new LibraryClients(
        reporter -> caller(reporter, single.connectAsync(ByteArrayCodec.INSTANCE, uri)), this);
  }

  Driver.Clients onCluster(RedisClusterClient cluster) {
    try {
      cluster.refreshPartitions();
    } catch (RedisException e) {
      close();
      throw new RunException("Lettuce cannot find the target's nodes: " + Sockets.describe(e), e);
    }
    return new LibraryClients(
        reporter ->
            offTheLoadThread(
                reporter, caller(reporter, cluster.connectAsync(ByteArrayCodec.INSTANCE))),
        this);
  }

  @Override
  public void onRedisDisconnected(RedisChannelHandler<?, ?> connection) {
    lost.add(connection.isClosed() ? 0 : 1);
  }

  @Override
  public void close() {
    if (reconnects && lost.sum() > 0) {
      notes.accept(
          new Fact.Note(
              ("Lettuce lost %,d connections and, on reconnecting, sent %,d commands a second time."
                      + " A write can so be applied twice, and a transaction can lose its WATCH or"
                      + " MULTI, through no fault of the server; load.driver.auto-reconnect=no"
                      + " prevents it.")
                  .formatted(lost.sum(), resent.sum())));
    }
    client.shutdown(0, 2, TimeUnit.SECONDS);
    resources.shutdown(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  private Caller caller(
      ClientTransport.Reporter reporter,
      CompletionStage<? extends StatefulConnection<byte[], byte[]>> connection) {
    return new LettuceCaller(
        reporter,
        connection.toCompletableFuture(),
        request -> new LettuceCommand(request, resent),
        reconnects);
  }

  /** The cluster client makes its caller wait while it dials a node. */
  private static Caller offTheLoadThread(ClientTransport.Reporter reporter, Caller caller) {
    return new ApplicationThread(
        reporter,
        new ApplicationThread.Work() {
          @Override
          public void perform(List<Request> requests) {
            caller.call(requests);
          }

          @Override
          public void end() {
            caller.close();
          }
        });
  }
}
