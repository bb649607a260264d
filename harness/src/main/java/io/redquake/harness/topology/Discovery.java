package io.redquake.harness.topology;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.topology.Layout.Shard;
import io.redquake.harness.topology.Layout.SlotRange;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespException;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.function.BiFunction;

/** Asks a target which nodes it has now. It remembers who answered, and keeps that connection. */
public final class Discovery implements AutoCloseable {
  private final Seeds seeds;
  private final Duration timeout;
  private final SequencedSet<Endpoint> toAsk = new LinkedHashSet<>();
  private final Map<Endpoint, Session> sessions = new HashMap<>();

  public Discovery(Seeds seeds, Duration timeout) {
    this.seeds = seeds;
    this.timeout = timeout;
    toAsk.addAll(
        switch (seeds) {
          case Seeds.Standalone standalone -> List.of(standalone.node());
          case Seeds.Replicated replicated -> replicated.nodes();
          case Seeds.Sentinel sentinel -> sentinel.sentinels();
          case Seeds.Cluster cluster -> cluster.nodes();
        });
  }

  /** Asks once. */
  public static Layout of(Seeds seeds, Duration timeout) {
    try (Discovery discovery = new Discovery(seeds, timeout)) {
      return discovery.current();
    }
  }

  /** Throws a {@link RunException} if nobody answers, or there is no primary just now. */
  public synchronized Layout current() {
    return switch (seeds) {
      case Seeds.Standalone standalone -> Layout.of(standalone.node(), List.of());
      case Seeds.Replicated replicated ->
          fromFirstThatKnows((node, session) -> ifPrimary(node, session, replicated.nodes()));
      case Seeds.Sentinel sentinel -> fromFirstThatKnows((_, session) -> group(sentinel, session));
      case Seeds.Cluster _ -> {
        Layout layout = fromFirstThatKnows(Discovery::clusterSlots);
        toAsk.addAll(layout.nodes());
        yield layout;
      }
    };
  }

  @Override
  public synchronized void close() {
    sessions.values().forEach(Session::close);
    sessions.clear();
  }

  private Layout fromFirstThatKnows(BiFunction<Endpoint, Session, Layout> question) {
    String failure = "";
    for (Endpoint node : List.copyOf(toAsk)) {
      try {
        return question.apply(
            node, sessions.computeIfAbsent(node, _ -> SocketSession.open(node, timeout)));
      } catch (RunException | RespException e) {
        failure = String.valueOf(e.getMessage());
        toAsk.addLast(node);
        Session broken = sessions.remove(node);
        if (broken != null) {
          broken.close();
        }
      }
    }
    throw new RunException(failure);
  }

  private static Layout ifPrimary(Endpoint node, Session session, List<Endpoint> nodes) {
    if (!session.call("ROLE").next().text().equals("master")) {
      throw new RunException("None of " + nodes + " answers as a primary");
    }
    return Layout.of(node, nodes.stream().filter(other -> !other.equals(node)).toList());
  }

  private static Layout group(Seeds.Sentinel group, Session sentinel) {
    ReplyReader address = sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", group.group());
    if (address.elements() != 2) {
      throw new RunException("The Sentinel watches no group named '" + group.group() + "'");
    }
    Endpoint template = group.nodeTemplate();
    Endpoint primary = template.sibling(address.next().text(), (int) address.next().longOr(0));
    List<Endpoint> replicas = new ArrayList<>();
    ReplyReader reply = sentinel.call("SENTINEL", "REPLICAS", group.group());
    for (int left = reply.elements(); left > 0; left--) {
      Map<String, String> fields = new HashMap<>();
      for (int values = reply.next().elements(); values > 0; values -= 2) {
        fields.put(reply.next().text(), reply.next().text());
      }
      String port = fields.getOrDefault("port", "");
      if (fields.getOrDefault("flags", "").equals("slave") && port.matches("[0-9]{1,5}")) {
        replicas.add(template.sibling(fields.getOrDefault("ip", ""), Integer.parseInt(port)));
      }
    }
    replicas.remove(primary);
    replicas.sort(Comparator.comparing(Endpoint::toString));
    return Layout.of(primary, replicas);
  }

  private static Layout clusterSlots(Endpoint asked, Session session) {
    ReplyReader reply = session.call("CLUSTER", "SLOTS");
    Map<Endpoint, Shard> shards = new LinkedHashMap<>();
    for (int left = reply.elements(); left > 0; left--) {
      int nodeCount = reply.next().elements() - 2;
      long first = reply.next().longOr(-1);
      long last = reply.next().longOr(-1);
      if (nodeCount < 1 || first < 0 || last < first || last >= Slots.COUNT) {
        throw new RespException("CLUSTER SLOTS gave " + reply);
      }
      List<Endpoint> nodes = new ArrayList<>();
      while (nodes.size() < nodeCount) {
        int fields = reply.next().elements();
        nodes.add(asked.sibling(reply.next().text(), (int) reply.next().longOr(0)));
        for (int field = 2; field < fields; field++) {
          reply.next().skipElements();
        }
      }
      List<Endpoint> replicas =
          nodes.stream().skip(1).sorted(Comparator.comparing(Endpoint::toString)).toList();
      shards
          .computeIfAbsent(
              nodes.getFirst(), primary -> new Shard(primary, replicas, new ArrayList<>()))
          .slots()
          .add(new SlotRange((int) first, (int) last));
    }
    if (shards.isEmpty()) {
      throw new RunException("The cluster at " + asked + " has no slots assigned");
    }
    shards.values().forEach(shard -> shard.slots().sort(Comparator.comparingInt(SlotRange::first)));
    return new Layout(
        shards.values().stream()
            .sorted(Comparator.comparingInt(shard -> shard.slots().getFirst().first()))
            .toList());
  }
}
