package io.redquake.server.replication;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Command;
import io.redquake.server.net.Timers;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** WAIT: holds a client until enough replicas have all that was written before. */
final class Waits {
  private final Server server;
  private final Replicas replicas;
  private final Set<Wait> waiting = new LinkedHashSet<>();

  Waits(Server server, Replicas replicas) {
    this.server = server;
    this.replicas = replicas;
  }

  void waitForReplicas(Call call) {
    if (server.keyspace().isFollowing()) {
      throw new CommandException(
          "ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if"
              + " a replica is configured to be writable (which is not the default) writes to"
              + " replicas are just local and are not propagated.");
    }
    long wanted = call.longAt(1);
    long timeoutMillis = call.timeoutMillisAt(2);
    int count = replicas.countAtOrPast(replicas.offset());
    if (count >= wanted || !call.client().mayBlock()) {
      call.reply().integer(count);
      return;
    }
    Wait wait = new Wait(call, wanted, timeoutMillis == 0 ? Long.MAX_VALUE : timeoutMillis);
    waiting.add(wait);
    call.client().block(wait);
    replicas.askForOffsets();
  }

  void releaseSatisfied() {
    for (Wait wait : List.copyOf(waiting)) {
      if (replicas.countAtOrPast(wait.offset) >= wait.wanted) {
        wait.interrupt(null);
      }
    }
  }

  private final class Wait implements Client.Blocker {
    final long offset = replicas.offset();
    final long wanted;
    private final Client client;
    private final Command command;
    private final Timers.Timer timer;

    Wait(Call call, long wanted, long timeoutMillis) {
      this.wanted = wanted;
      client = call.client();
      command = call.command();
      timer = server.loop().timers().schedule(timeoutMillis, () -> interrupt(null));
    }

    @Override
    public void abandon() {
      timer.cancel();
      waiting.remove(this);
    }

    @Override
    public boolean interrupt(@Nullable String error) {
      abandon();
      if (error == null) {
        client.reply().integer(replicas.countAtOrPast(offset));
      }
      server.dispatcher().endBlocked(client, command, error);
      return true;
    }
  }
}
