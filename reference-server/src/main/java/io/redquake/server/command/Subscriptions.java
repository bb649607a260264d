package io.redquake.server.command;

import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Client;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Who listens to what, for one kind of name: channels, patterns or shard channels. */
final class Subscriptions {
  private final Map<Slice, Set<Client>> clientsByName = new LinkedHashMap<>();
  private final Map<Client, Set<Slice>> namesByClient = new HashMap<>();

  void add(Client client, Slice name) {
    Slice kept = name.copy();
    if (namesByClient.computeIfAbsent(client, _ -> new LinkedHashSet<>()).add(kept)) {
      clientsByName.computeIfAbsent(kept, _ -> new LinkedHashSet<>()).add(client);
      client.addSubscriptions(1);
    }
  }

  void remove(Client client, Slice name) {
    if (unlink(namesByClient, client, name)) {
      unlink(clientsByName, name, client);
      client.addSubscriptions(-1);
    }
  }

  private static <K, V> boolean unlink(Map<K, Set<V>> map, K key, V value) {
    Set<V> values = map.get(key);
    if (values == null || !values.remove(value)) {
      return false;
    }
    if (values.isEmpty()) {
      map.remove(key);
    }
    return true;
  }

  /** A copy. */
  List<Slice> namesOf(Client client) {
    return List.copyOf(namesByClient.getOrDefault(client, Set.of()));
  }

  int countOf(Client client) {
    return namesByClient.getOrDefault(client, Set.of()).size();
  }

  Set<Slice> names() {
    return clientsByName.keySet();
  }

  Set<Client> clientsOf(Slice name) {
    return clientsByName.getOrDefault(name, Set.of());
  }
}
