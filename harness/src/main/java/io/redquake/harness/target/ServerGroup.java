package io.redquake.harness.target;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.proxy.FaultProxy;
import io.redquake.harness.topology.Seeds;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Several started servers: a primary with replicas, those under Sentinels, or a cluster.
 *
 * <p>Sentinel and Cluster tell a replica where its primary is. So to reach the link between them,
 * each node stands behind a proxy and gives out the proxy's port as its own.
 */
public final class ServerGroup implements Target {
  private static final String GROUP_NAME = "redquake";

  /**
   * A data node.
   *
   * @param endpoint what clients and other nodes know it by
   * @param busPort for a cluster's own traffic
   */
  record Member(StartedServer server, Endpoint endpoint, int busPort) {
    int port() {
      return ((Endpoint.Tcp) endpoint.address()).port();
    }
  }

  private final Topology topology;
  private final ServerConfig config;
  private final BiFunction<ServerConfig, List<String>, StartedServer> launcher;
  private final @Nullable FaultProxy links;

  /** The primaries, then a replica of each, then another. */
  private final List<Member> members = new ArrayList<>();

  private final List<StartedServer> sentinels = new ArrayList<>();

  private ServerGroup(
      Topology topology,
      ServerConfig given,
      boolean proxiesLinks,
      BiFunction<ServerConfig, List<String>, StartedServer> launcher) {
    this.topology = topology;
    this.launcher = launcher;
    // Redis waits 5 s for more replicas before a first sync.
    ServerConfig prompt = given.withDefault("repl-diskless-sync-delay", "0");
    config =
        given.password().map(secret -> prompt.withDefault("masterauth", secret)).orElse(prompt);
    links = proxiesLinks ? new FaultProxy(FaultProxy.Mode.REPLICATION, 1) : null;
  }

  /** Returns once every node serves, every replica is in sync, and all know of each other. */
  static ServerGroup start(
      Topology topology,
      ServerConfig config,
      boolean proxiesLinks,
      BiFunction<ServerConfig, List<String>, StartedServer> launcher) {
    ServerGroup group = new ServerGroup(topology, config, proxiesLinks, launcher);
    try {
      group.form();
      return group;
    } catch (RuntimeException e) {
      group.close();
      throw e;
    }
  }

  /** The first shard's primary at the start. */
  @Override
  public Endpoint endpoint() {
    return members.getFirst().endpoint();
  }

  @Override
  public Seeds seeds() {
    List<Endpoint> nodes = members.stream().map(Member::endpoint).toList();
    return switch (topology.kind()) {
      case CLUSTER -> new Seeds.Cluster(nodes);
      case SENTINEL ->
          new Seeds.Sentinel(
              sentinels.stream().map(Target::endpoint).toList(), GROUP_NAME, endpoint());
      case REPLICATED, STANDALONE -> new Seeds.Replicated(nodes);
    };
  }

  @Override
  public Map<Endpoint.Address, StartedServer> processes() {
    Map<Endpoint.Address, StartedServer> processes = new LinkedHashMap<>();
    members.forEach(member -> processes.put(member.endpoint().address(), member.server()));
    return processes;
  }

  @Override
  public OptionalLong pid() {
    return members.getFirst().server().pid();
  }

  @Override
  public Map<String, String> settings() {
    return config.withoutSecrets();
  }

  /** The proxy that replication passes through, if that was asked for. */
  public @Nullable FaultProxy replicationProxy() {
    return links;
  }

  @Override
  public void close() {
    Stream.concat(sentinels.stream(), members.stream().map(Member::server)).forEach(Target::close);
    if (links != null) {
      links.close();
    }
  }

  private void form() {
    while (members.size() < topology.shards() * (1 + topology.replicas())) {
      members.add(startMember());
    }
    if (topology.kind() == Topology.Kind.CLUSTER) {
      Forming.cluster(members, topology.shards());
      return;
    }
    Forming.awaitSync(members.subList(1, members.size()));
    while (sentinels.size() < topology.sentinels()) {
      sentinels.add(launcher.apply(sentinelConfig(), List.of("--sentinel")));
    }
    Forming.awaitSentinels(sentinels, GROUP_NAME, topology.replicas());
  }

  private Member startMember() {
    int port = Ports.free(0);
    int known =
        links == null
            ? port
            : ((Endpoint.Tcp)
                    links.open(new Endpoint.Tcp(Ports.LOOPBACK, 0), Endpoint.loopback(port)))
                .port();
    int busPort = Ports.free(0);
    ServerConfig own = config.withDefault("port", "" + port);
    if (known != port) {
      own = own.withDefault("replica-announce-port", "" + known);
    }
    if (topology.kind() == Topology.Kind.CLUSTER) {
      own =
          own.withDefault("cluster-enabled", "yes")
              .withDefault("cluster-node-timeout", "" + topology.failoverAfter().toMillis())
              .withDefault("cluster-port", "" + busPort)
              .withDefault("cluster-announce-ip", Ports.LOOPBACK)
              .withDefault("cluster-announce-port", "" + known)
              .withDefault("cluster-announce-bus-port", "" + busPort);
    } else if (!members.isEmpty()) {
      own = own.withDefault("replicaof", Ports.LOOPBACK + " " + members.getFirst().port());
    }
    StartedServer server = launcher.apply(own, List.of());
    return new Member(server, server.endpoint().sibling(Ports.LOOPBACK, known), busPort);
  }

  private ServerConfig sentinelConfig() {
    long silenceMillis = topology.failoverAfter().toMillis();
    List<String> lines =
        new ArrayList<>(
            List.of(
                "monitor %s %s %d %d"
                    .formatted(
                        GROUP_NAME,
                        Ports.LOOPBACK,
                        members.getFirst().port(),
                        topology.sentinels() / 2 + 1),
                "down-after-milliseconds " + GROUP_NAME + " " + silenceMillis,
                // A failed election is tried again after twice this; by default, after 6 minutes.
                "failover-timeout " + GROUP_NAME + " " + Math.max(3_000, 2 * silenceMillis)));
    config
        .password()
        .ifPresent(
            secret -> lines.add("auth-pass " + GROUP_NAME + " " + ServerConfig.quoted(secret)));
    return ServerConfig.of("sentinel", lines)
        .withDefault("requirepass", config.password().orElse(""));
  }
}
