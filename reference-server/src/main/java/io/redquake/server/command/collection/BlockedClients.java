package io.redquake.server.command.collection;

import static java.util.Objects.requireNonNull;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Arguments;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Command;
import io.redquake.server.net.Timers;
import io.redquake.server.number.LongDouble;
import io.redquake.server.store.Database;
import io.redquake.server.store.Entry;
import io.redquake.server.store.Keyspace;
import io.redquake.server.store.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The clients that wait for a list or sorted set. When a command, transaction or script has created
 * one, their commands run again, in the order in which they came, for as long as it lasts.
 */
final class BlockedClients implements Keyspace.ArrivalListener {
  /** In place of a timeout: reply as at the timeout, at once. */
  static final long NO_WAIT = -1;

  private static final long FOREVER = 0;

  private record Key(Database database, Slice name) {}

  private final class Waiter implements Client.Blocker {
    final Client client;
    final Command command;
    final Arguments arguments;
    final Class<? extends Value> type;
    final Set<Key> keys = new LinkedHashSet<>();
    Timers.@Nullable Timer timer;

    Waiter(Call call, Class<? extends Value> type) {
      client = call.client();
      command = call.command();
      arguments = call.copy();
      this.type = type;
    }

    @Override
    public void abandon() {
      leaveQueues(this);
      stopTimer(this);
    }

    @Override
    public boolean interrupt(@Nullable String error) {
      abandon();
      if (error == null) {
        client.reply().nullArray();
      }
      server.dispatcher().endBlocked(client, command, error);
      return true;
    }
  }

  private final Server server;
  private final Map<Key, LinkedHashSet<Waiter>> queues = new HashMap<>();
  private final Set<Key> ready = new HashSet<>();
  private @Nullable Waiter retrying;
  private int waiting;
  private int timed;

  BlockedClients(Server server) {
    this.server = server;
    server.keyspace().setArrivalListener(this);
    server
        .info()
        .add(
            "Clients",
            fields ->
                fields
                    .add("clients_in_timeout_table", timed)
                    .add("total_blocking_keys", queues.size())
                    .add("total_blocking_keys_on_nokey", 0));
  }

  /** Reads a timeout in seconds; 0 is none. */
  long timeoutMillis(Call call, int index) {
    LongDouble seconds = LongDouble.parse(call.buffer(), call.offset(index), call.length(index));
    if (seconds == null) {
      throw new CommandException("ERR timeout is not a float or out of range");
    }
    double millis = Math.ceil(seconds.doubleValue() * 1000);
    if (millis < 0) {
      throw new CommandException("ERR timeout is negative");
    }
    if ((long) millis > Long.MAX_VALUE - server.keyspace().nowMillis()) {
      throw new CommandException("ERR timeout is out of range");
    }
    return (long) millis;
  }

  /** Hands over the first collection in {@code [firstKey, endKey)} with its key, or awaits one. */
  <V extends Value> void takeOrAwait(
      Call call,
      Class<V> type,
      int firstKey,
      int endKey,
      long timeoutMillis,
      ObjIntConsumer<V> take) {
    for (int key = firstKey; key < endKey; key++) {
      V collection = call.write(key, type);
      if (collection != null) {
        take.accept(collection, key);
        return;
      }
    }
    await(call, type, firstKey, endKey, timeoutMillis);
  }

  /** Blocks the client on the keys in {@code [firstKey, endKey)}, or replies if it may not wait. */
  void await(Call call, Class<? extends Value> type, int firstKey, int endKey, long timeoutMillis) {
    if (timeoutMillis == NO_WAIT || !call.client().mayBlock()) {
      call.reply().nullArray();
      return;
    }
    // A key can expire between waking and running. The waiter then keeps its timer.
    Waiter waiter = retrying != null ? retrying : new Waiter(call, type);
    if (retrying == null && timeoutMillis != FOREVER) {
      waiter.timer = server.loop().timers().schedule(timeoutMillis, () -> waiter.interrupt(null));
      timed++;
    }
    for (int index = firstKey; index < endKey; index++) {
      Key key = new Key(call.db(), call.arg(index).copy());
      waiter.keys.add(key);
      queues.computeIfAbsent(key, _ -> new LinkedHashSet<>()).add(waiter);
    }
    waiting++;
    call.client().block(waiter);
  }

  @Override
  public void onCollectionAdded(Database database, Slice name) {
    if (waiting > 0 && queues.containsKey(new Key(database, name))) {
      serveSoon(new Key(database, name.copy()));
    }
  }

  @Override
  public void onSwapped(Database database) {
    queues.keySet().stream()
        .filter(key -> key.database().equals(database))
        .forEach(this::serveSoon);
  }

  private void serveSoon(Key key) {
    if (ready.add(key)) {
      server.dispatcher().afterCommand(() -> serve(key));
    }
  }

  private void serve(Key key) {
    ready.remove(key);
    for (int turns = waiting; turns > 0; turns--) {
      Waiter waiter = nextFor(key);
      if (waiter == null) {
        return;
      }
      leaveQueues(waiter);
      waiter.client.unblock();
      retrying = waiter;
      try {
        server.dispatcher().execute(waiter.client, waiter.command, waiter.arguments);
      } finally {
        retrying = null;
      }
      if (!waiter.client.isBlocked()) {
        stopTimer(waiter);
      }
    }
  }

  /** The client that has waited longest for what the key now holds. */
  private @Nullable Waiter nextFor(Key key) {
    Set<Waiter> queue = queues.get(key);
    Entry entry = queue == null ? null : key.database().peek(key.name());
    if (queue == null || entry == null) {
      return null;
    }
    return queue.stream()
        .filter(waiter -> waiter.type.isInstance(entry.value()))
        .findFirst()
        .orElse(null);
  }

  private void leaveQueues(Waiter waiter) {
    if (waiter.keys.isEmpty()) {
      return;
    }
    for (Key key : waiter.keys) {
      Set<Waiter> queue = requireNonNull(queues.get(key));
      queue.remove(waiter);
      if (queue.isEmpty()) {
        queues.remove(key);
      }
    }
    waiter.keys.clear();
    waiting--;
  }

  private void stopTimer(Waiter waiter) {
    if (waiter.timer != null) {
      waiter.timer.cancel();
      waiter.timer = null;
      timed--;
    }
  }
}
