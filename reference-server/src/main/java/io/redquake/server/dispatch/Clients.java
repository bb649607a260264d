package io.redquake.server.dispatch;

import io.redquake.server.config.Config;
import io.redquake.server.config.Setting;
import io.redquake.server.store.Keyspace;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The connected clients. */
public final class Clients {
  private final Map<Long, Client> byId = new LinkedHashMap<>();
  private final List<Consumer<Client>> closeListeners = new ArrayList<>();
  private final Keyspace keyspace;
  private final Stats stats;
  private final Propagation propagation;
  private final Setting<String> password;
  private long lastId;

  public Clients(Config config, Keyspace keyspace, Stats stats, Propagation propagation) {
    this.keyspace = keyspace;
    this.stats = stats;
    this.propagation = propagation;
    password = config.text("requirepass", "").sensitive();
  }

  public Client connect(Link link) {
    Client client = new Client(++lastId, link, keyspace.database(0), stats, propagation);
    client.setAuthenticated(password().isEmpty());
    byId.put(client.id(), client);
    stats.connections++;
    return client;
  }

  /**
   * A client without a connection, for scripts or log replay, from the server's start hooks on. Its
   * owner reads and clears its reply.
   */
  public Client internal() {
    Client client = new Client(++lastId, null, keyspace.database(0), stats, propagation);
    client.setAuthenticated(true);
    return client;
  }

  public void disconnect(Client client) {
    byId.remove(client.id());
    Client.Blocker blocker = client.blocker();
    if (blocker != null) {
      blocker.abandon();
    }
    client.endTransaction();
    closeListeners.forEach(listener -> listener.accept(client));
  }

  public void onDisconnect(Consumer<Client> listener) {
    closeListeners.add(listener);
  }

  /** Empty if none is asked for. */
  public String password() {
    return password.get();
  }

  public boolean needsLogin(Client client) {
    return !client.isAuthenticated() && !password().isEmpty();
  }

  public @Nullable Client find(long id) {
    return byId.get(id);
  }

  public int size() {
    return byId.size();
  }

  /** A copy, oldest first. */
  public List<Client> all() {
    return new ArrayList<>(byId.values());
  }
}
