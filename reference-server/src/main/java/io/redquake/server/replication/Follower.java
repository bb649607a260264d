package io.redquake.server.replication;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.Server;
import io.redquake.server.dispatch.Client;
import io.redquake.server.persist.Persistence;
import io.redquake.server.persist.ReplayErrors;
import io.redquake.server.replication.PrimaryConnection.Change;
import io.redquake.server.replication.PrimaryConnection.Introduction;
import io.redquake.server.replication.PrimaryConnection.Position;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to follow a primary, from connecting until the link breaks. A thread of its own reads
 * the socket and hands the dump, then each batch of commands, to the command thread.
 */
final class Follower {
  /** Named as ROLE names them. */
  enum State {
    CONNECTING,
    SYNC,
    CONNECTED,
    CONNECT
  }

  private static final int MAX_BATCHES_IN_FLIGHT = 16;

  private final Server server;
  private final Persistence persistence;
  private final Runnable onLoad;
  private final Runnable onStateChange;
  private final PrimaryConnection connection = new PrimaryConnection();
  private final Semaphore room = new Semaphore(MAX_BATCHES_IN_FLIGHT);
  private final Client client;
  private final ReplayErrors errors;
  private volatile State state = State.CONNECTING;
  private volatile boolean stopped;
  private volatile long heardMillis;

  // These belong to the command thread.
  private Position position;
  private long receivedOffset;
  private boolean diverged;

  /** {@code before} is what the data is known to be, until a dump replaces it. */
  Follower(
      Server server,
      Persistence persistence,
      Position before,
      Runnable onLoad,
      Runnable onStateChange) {
    this.server = server;
    this.persistence = persistence;
    this.position = before;
    this.onLoad = onLoad;
    this.onStateChange = onStateChange;
    client = server.clients().internal();
    client.setRole(Client.Role.PRIMARY);
    errors = new ReplayErrors(server.log());
  }

  void start(Introduction self) {
    client.labels().origin = self.primary().host() + ":" + self.primary().port();
    Path folder = server.settings().directory();
    Path dump = folder.resolve("from-primary-" + self.ownPort() + "-" + System.nanoTime() + ".rdb");
    Thread.ofPlatform().name("redquake-replica").daemon().start(() -> follow(self, dump));
  }

  /** {@link State#CONNECT} once the attempt is over. */
  State state() {
    return state;
  }

  /** How far the data has got, in whole transactions. */
  Position position() {
    return position;
  }

  /** Whether the attempt ended at a command of the primary that cannot be applied here. */
  boolean hasDiverged() {
    return diverged;
  }

  long heardMillis() {
    return heardMillis;
  }

  /** Nothing more is applied, not even what has arrived. */
  void stop() {
    stopped = true;
    state = State.CONNECT;
    connection.close();
  }

  void acknowledge() {
    try {
      if (state == State.CONNECTED) {
        connection.send("REPLCONF", "ACK", position.offset());
      }
    } catch (IOException broken) {
      // The reading thread finds that out too, and reports it.
      connection.close();
    }
  }

  private void follow(Introduction self, Path dump) {
    try (connection) {
      Position start = connection.open(self);
      handOver(() -> state = State.SYNC);
      try {
        connection.receiveDump(dump);
        handOver(() -> load(dump, start));
        while (!room.tryAcquire(MAX_BATCHES_IN_FLIGHT, 1, TimeUnit.SECONDS)) {
          connection.keepAlive();
        }
        room.release(MAX_BATCHES_IN_FLIGHT);
      } finally {
        Files.deleteIfExists(dump);
      }
      while (!stopped) {
        heardMillis = System.currentTimeMillis();
        List<Change> changes = connection.receiveChanges();
        handOver(() -> apply(changes));
      }
    } catch (IOException | InterruptedException | RuntimeException | OutOfMemoryError e) {
      // Behind the batches that are waiting, so that all that has arrived is applied.
      server.loop().submit(() -> fail("Replication from " + self.primary() + " stopped", e));
    }
  }

  private void handOver(Runnable task) throws InterruptedException, IOException {
    while (!room.tryAcquire(1, TimeUnit.SECONDS)) {
      connection.keepAlive();
    }
    server
        .loop()
        .submit(() -> {
          try {
            if (!stopped && !server.loop().isStopping()) {
              task.run();
            }
          } catch (UncheckedIOException e) {
            fail("The primary's dump cannot be loaded", e.getCause());
          } finally {
            room.release();
          }
        });
  }

  private void fail(String what, @Nullable Object cause) {
    if (!stopped) {
      server.log().warning(what + ": " + cause);
      stop();
      onStateChange.run();
    }
  }

  private void load(Path dump, Position start) {
    onLoad.run();
    position = new Position(start.historyId(), 0);
    try {
      persistence.replaceData(dump);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    position = start;
    receivedOffset = start.offset();
    heardMillis = System.currentTimeMillis();
    state = State.CONNECTED;
    onStateChange.run();
    acknowledge();
  }

  private void apply(List<Change> changes) {
    server.dispatcher().refreshTime();
    // As in a replay, keys expire for these commands only when the primary says so.
    server.keyspace().setLoading(true);
    try {
      for (int i = 0; i < changes.size() && !stopped; i++) {
        apply(changes.get(i));
      }
    } finally {
      server.keyspace().setLoading(false);
    }
    if (changes.stream().anyMatch(change -> change.words().is(0, "replconf"))) {
      acknowledge();
    }
  }

  private void apply(Change change) {
    RespWriter reply = client.reply().writer();
    reply.clear();
    client.call().wrap(change.words());
    server.dispatcher().process(client, server.commands().find(change.words()), false);
    String error = errors.firstFatal(reply);
    if (error != null) {
      // Going on would tell the primary, and its clients' WAIT, that the change is here.
      diverged = true;
      fail(
          "Replication is off until the next REPLICAOF, as a command of the primary failed", error);
      return;
    }
    receivedOffset += change.bytes();
    if (!client.isInMulti()) {
      position = new Position(position.historyId(), receivedOffset);
    }
  }
}
